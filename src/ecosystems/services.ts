import { readdir, realpath, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { findProgram } from "../sandbox/programs.ts";
import { cached } from "./cache.ts";
import type { Installation, Project, Provision, ServiceName } from "./ecosystem.ts";
import { combine, workspaceWith } from "./provision.ts";
import { quote, shell } from "./shell.ts";
import { ABSENT, runCommand, succeeded, unavailable } from "./steps.ts";
import { toolchainOf } from "./toolchains.ts";

interface Server extends Provision {
  /** A script that returns once the server accepts connections. */
  start: string;
  port: number;
}

/** Each gives the server, or why the machine cannot run it. */
const SERVERS: Record<ServiceName, (project: Project) => Promise<Server | string>> = { postgres, redis };

/** The exit code of a command that could not be run, so that a server's failure is never taken for the project's. */
const NOT_STARTED = 127;

export async function installServices(project: Project): Promise<Installation> {
  if (project.services.length === 0) return { step: ABSENT };
  if (project.sandbox.isolation === "none") {
    return {
      step: unavailable(
        "`services` need bubblewrap: without it they would share their ports with the machine's own servers.",
      ),
    };
  }
  const servers: Server[] = [];
  for (const name of new Set(project.services)) {
    const server = await SERVERS[name](project);
    if (typeof server === "string") return { step: unavailable(server) };
    servers.push(server);
  }
  const starts = servers.map(({ start }) => start).join(" && ");
  const script = `{ ${starts}; } </dev/null >/tmp/.services.log 2>&1 || { cat /tmp/.services.log >&2; exit ${NOT_STARTED}; }; exec "$@"`;
  const services = { launcher: [...shell(script), "services"], ports: servers.map(({ port }) => port) };
  return { step: ABSENT, services, ...combine(...servers) };
}

async function postgres(project: Project): Promise<Server | string> {
  // Debian keeps the server's programs off the PATH, in a folder for each version.
  const versions = (await readdir("/usr/lib/postgresql").catch(() => [])).sort((a, b) => Number(b) - Number(a));
  const found =
    findProgram("pg_ctl") ??
    findProgram("pg_ctl", versions.map((version) => `/usr/lib/postgresql/${version}/bin`).join(":"));
  if (!found) return "PostgreSQL is not installed: sudo apt-get install postgresql";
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
  const env = {
    DATABASE_URL: `postgresql://postgres:postgres@127.0.0.1:${port}/postgres`,
    PGHOST: "127.0.0.1",
    PGUSER: "postgres",
    PGDATABASE: "postgres",
  };
  const start = `cp -a ${quote(join(folder, "data"))} /tmp/.postgres && ${quote(control)} start -w -D /tmp/.postgres -o ${quote(options)}`;
  return { start, port, ...combine(tools, { toolchains: [folder], env }) };
}

async function redis(): Promise<Server | string> {
  const program = findProgram("redis-server") ?? findProgram("valkey-server");
  if (!program) return "Redis is not installed: sudo apt-get install redis-server";
  const port = 6379;
  const log = "/tmp/.redis.log";
  const server = `${quote(program)} --port ${port} --bind 127.0.0.1 --save '' --dir /tmp >${log} 2>&1`;
  const start = `{ ${server} & until grep -qsi 'ready to accept' ${log}; do kill -0 $! || break; sleep 0.01; done; cat ${log}; kill -0 $!; }`;
  return { start, port, ...combine(toolchainOf(program), { env: { REDIS_URL: `redis://127.0.0.1:${port}` } }) };
}
