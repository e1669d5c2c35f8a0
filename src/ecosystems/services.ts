import { existsSync, readdirSync } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { ServiceName } from "../intake/recipe.ts";
import { succeeded } from "../model/checks.ts";
import { findProgram } from "../sandbox/programs.ts";
import { cached } from "./cache.ts";
import type { Installation, Project, Provision } from "./ecosystem.ts";
import { combine, workspaceWith } from "./provision.ts";
import { quote, shell } from "./shell.ts";
import { ABSENT, runCommand, unavailable } from "./steps.ts";
import { toolchainOf } from "./toolchains.ts";

interface Server extends Provision {
  /** A script that returns once the server accepts connections. */
  start: string;
}

/** Each gives the server, or why the machine cannot run it. */
const SERVERS: Record<ServiceName, (program: string, project: Project) => Promise<Server | string>> = {
  postgres,
  redis,
};

export const NOT_INSTALLED: Record<ServiceName, string> = {
  postgres: "PostgreSQL is not installed: sudo apt-get install postgresql",
  redis: "Redis is not installed: sudo apt-get install redis-server",
};

/** Debian keeps PostgreSQL's programs off the PATH, in a folder for each version. */
const POSTGRES_VERSIONS = "/usr/lib/postgresql";

/** The program that starts a server, if the machine has it. */
export function findServer(name: ServiceName): string | undefined {
  if (name === "redis") return findProgram("redis-server") ?? findProgram("valkey-server");
  const versions = existsSync(POSTGRES_VERSIONS) ? readdirSync(POSTGRES_VERSIONS) : [];
  const folders = versions
    .sort((a, b) => Number(b) - Number(a))
    .map((version) => join(POSTGRES_VERSIONS, version, "bin"));
  return findProgram("pg_ctl") ?? findProgram("pg_ctl", folders.join(":"));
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
  for (const name of new Set(project.setup.services)) {
    const program = findServer(name);
    const server = program ? await SERVERS[name](program, project) : NOT_INSTALLED[name];
    if (typeof server === "string") return { step: unavailable(server) };
    servers.push(server);
  }
  const starts = servers.map(({ start }) => start).join(" && ");
  const script = `{ ${starts}; } </dev/null >/tmp/.services.log 2>&1 || { cat /tmp/.services.log >&2; exit ${NOT_STARTED}; }; exec "$@"`;
  const services = { launcher: [...shell(script), "services"] };
  return { step: ABSENT, services, ...combine(...servers) };
}

async function postgres(found: string, project: Project): Promise<Server | string> {
  const control = await realpath(found);
  const tools = toolchainOf(control);

  const { folder, step } = await cached(project.cacheDir, {
    name: "postgres",
    key: [control, (await stat(control)).mtimeMs],
    label: "initdb",
    fill: async (entry) => {
      const argv = [
        join(dirname(control), "initdb"),
        "--no-sync",
        "--auth=trust",
        "--username=postgres",
        "--encoding=UTF8",
        "data",
      ];
      return (
        await runCommand(
          project.sandbox,
          workspaceWith(entry, tools),
          { argv, directory: "", label: "initdb" },
          { keepWrites: true },
        )
      ).step;
    },
  });
  if (!succeeded(step)) return `PostgreSQL could not make a database: ${step.detail}`;

  const port = 5432;
  const options = `-p ${port} -k /tmp -c fsync=off -c shared_buffers=32MB`;
  const parts = { HOST: "127.0.0.1", PORT: `${port}`, USER: "postgres", PASSWORD: "postgres", DATABASE: "postgres" };
  const env = {
    DATABASE_URL: `postgresql://postgres:postgres@127.0.0.1:${port}/postgres`,
    // Debian's psql is a wrapper that needs the machine's own settings.
    PATH: dirname(control),
    ...Object.fromEntries(
      ["PG", "POSTGRES_", "DB_"].flatMap((prefix) =>
        Object.entries(parts).map(([name, value]) => [prefix + name, value]),
      ),
    ),
    POSTGRES_DB: parts.DATABASE,
    DB_NAME: parts.DATABASE,
  };
  const start = `cp -a ${quote(join(folder, "data"))} /tmp/.postgres && ${quote(control)} start -w -D /tmp/.postgres -o ${quote(options)}`;
  return { start, ...combine(tools, { toolchains: [folder], env }) };
}

async function redis(program: string): Promise<Server> {
  const port = 6379;
  const log = "/tmp/.redis.log";
  const server = `${quote(program)} --port ${port} --bind 127.0.0.1 --save '' --dir /tmp >${log} 2>&1`;
  const start = `{ ${server} & until grep -qsi 'ready to accept' ${log}; do kill -0 $! || break; sleep 0.01; done; cat ${log}; kill -0 $!; }`;
  const env = { REDIS_URL: `redis://127.0.0.1:${port}`, REDIS_HOST: "127.0.0.1", REDIS_PORT: `${port}` };
  return { start, ...combine(toolchainOf(program), { env }) };
}
