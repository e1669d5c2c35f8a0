import { existsSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { ServiceName } from "../intake/recipe.ts";
import { withNotes } from "../model/checks.ts";
import { findProgram } from "../sandbox/programs.ts";
import { programOrDownload, whyNoDownloads } from "./downloads.ts";
import type { Installation, Project } from "./ecosystem.ts";
import { combine } from "./provision.ts";
import { mongodb, mysql, postgres, redis, type Server } from "./servers.ts";
import { shell } from "./shell.ts";
import { ABSENT, unavailable } from "./steps.ts";

interface Kind {
  title: string;
  /** The first is also the one that the package on conda-forge has. */
  programs: string[];
  package: string;
  /** Debian's package, where there is one. */
  debian?: string;
  /** Gives the server, or why the machine cannot run it. */
  open(program: string, project: Project): Promise<Server | string>;
}

/** Where two servers set the same variable, the later one has it. */
const SERVERS: Record<ServiceName, Kind> = {
  redis: {
    title: "Redis",
    programs: ["redis-server", "valkey-server"],
    package: "redis-server",
    debian: "redis-server",
    open: redis,
  },
  mongodb: { title: "MongoDB", programs: ["mongod"], package: "mongodb=7", open: mongodb },
  mysql: { title: "MySQL", programs: ["mysqld"], package: "mysql-server=8.4", open: mysql },
  postgres: { title: "PostgreSQL", programs: ["pg_ctl"], package: "postgresql", debian: "postgresql", open: postgres },
};

export function notInstalled(name: ServiceName): string {
  const { title, debian } = SERVERS[name];
  const remedy = whyNoDownloads() ?? "Its download from conda-forge failed.";
  return `${title} is not installed${debian ? `: sudo apt-get install ${debian}` : ""}. ${remedy}`;
}

/** Debian keeps PostgreSQL's programs off the PATH, in a folder for each version. */
const POSTGRES_VERSIONS = "/usr/lib/postgresql";

/** The program that starts a server, if the machine has it. */
export function findServer(name: ServiceName): string | undefined {
  const found = SERVERS[name].programs.map((program) => findProgram(program)).find(Boolean);
  // MariaDB has a program of MySQL's name, with other options.
  if (found && realpathSync(found).endsWith("mariadbd")) return undefined;
  if (found || name !== "postgres") return found;
  const versions = existsSync(POSTGRES_VERSIONS) ? readdirSync(POSTGRES_VERSIONS) : [];
  const folders = versions
    .sort((a, b) => Number(b) - Number(a))
    .map((version) => join(POSTGRES_VERSIONS, version, "bin"));
  return findProgram("pg_ctl", folders.join(":"));
}

/** The exit code of a command that could not be run, so that a server's failure is never taken for the project's. */
const NOT_STARTED = 127;

export async function installServices(project: Project): Promise<Installation> {
  if (project.setup.services.length === 0) return { step: ABSENT };
  if (project.sandbox.isolation === "none") {
    return {
      step: unavailable(
        "`services` need bubblewrap: without it they would share their ports with the machine's own servers.",
      ),
    };
  }
  const servers: Server[] = [];
  const notes: string[] = [];
  for (const [name, kind] of Object.entries(SERVERS) as [ServiceName, Kind][]) {
    if (!project.setup.services.includes(name)) continue;
    const program = await programOrDownload(project, findServer(name), kind.package, kind.programs[0] ?? "");
    const server = program ? await kind.open(program, project) : notInstalled(name);
    if (typeof server !== "string") servers.push(server);
    else if (project.setup.areServicesGuessed) notes.push(server);
    else return { step: unavailable(server) };
  }
  const step = withNotes(ABSENT, notes);
  if (servers.length === 0) return { step };
  const starts = servers.map(({ start }) => start).join(" && ");
  const script = `{ ${starts}; } </dev/null >/tmp/.services.log 2>&1 || { cat /tmp/.services.log >&2; exit ${NOT_STARTED}; }; exec "$@"`;
  const services = { launcher: [...shell(script), "services"] };
  return { step, services, ...combine(...servers) };
}
