// How each kind of throw-away server is started, and the variables by which projects look for it.
import { realpath, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { succeeded } from "../model/checks.ts";
import { WORKSPACE_ROOT } from "../sandbox/workspace.ts";
import { cached, type Entry } from "./cache.ts";
import type { Project, Provision } from "./ecosystem.ts";
import { combine, workspaceWith } from "./provision.ts";
import { quote, shell } from "./shell.ts";
import { runCommand } from "./steps.ts";
import { askTool, toolchainOf } from "./toolchains.ts";

export interface Server extends Provision {
  /** A script that returns once the server accepts connections. */
  start: string;
}

const HOST = "127.0.0.1";

export async function postgres(found: string, project: Project): Promise<Server | string> {
  const control = await realpath(found);
  const initdb = quote(join(dirname(control), "initdb"));
  const script = `${initdb} --no-sync --auth=trust --username=postgres --encoding=UTF8 data`;
  const { folder, step } = await emptyDatabase(project, "postgres", control, script);
  if (!succeeded(step)) return `PostgreSQL could not make a database: ${step.detail}`;

  const port = 5432;
  const options = `-p ${port} -k /tmp -c fsync=off -c shared_buffers=32MB`;
  const env = {
    DATABASE_URL: `postgresql://postgres:postgres@${HOST}:${port}/postgres`,
    // Debian's psql is a wrapper that needs the machine's own settings.
    PATH: dirname(control),
    ...loginVariables(["PG", "POSTGRES_", "DB_"], port, "postgres"),
    POSTGRES_DB: "postgres",
  };
  const start = `cp -a ${quote(join(folder, "data"))} /tmp/.postgres && ${quote(control)} start -w -D /tmp/.postgres -o ${quote(options)}`;
  return { start, ...combine(toolchainOf(control), { toolchains: [folder], env }) };
}

export async function mysql(program: string, project: Project): Promise<Server | string> {
  const server = `${quote(program)} --no-defaults --innodb-redo-log-capacity=8M --skip-log-bin --performance-schema=off --loose-mysql-native-password=on`;
  // Without TLS, most clients can log in only the older way, which MySQL 9 has dropped.
  const method = (await askTool(program, ["--version"]))?.includes("Ver 8.") ? "WITH mysql_native_password" : "";
  const user = `CREATE DATABASE app;\nCREATE USER app IDENTIFIED ${method} BY 'app';\nGRANT ALL ON *.* TO app;`;
  const script = `echo ${quote(user)} >/tmp/user.sql && ${server} --initialize-insecure --init-file=/tmp/user.sql --datadir=${WORKSPACE_ROOT}/data`;
  const { folder, step } = await emptyDatabase(project, "mysql", program, script);
  if (!succeeded(step)) return `MySQL could not make a database: ${step.detail}`;

  const port = 3306;
  const url = `mysql://app:app@${HOST}:${port}/app`;
  const env = { DATABASE_URL: url, MYSQL_URL: url, ...loginVariables(["MYSQL_", "DB_"], port, "app") };
  // MySQL does not look for its files in a hidden folder.
  const options = `--datadir=/tmp/mysql-data --socket=/tmp/mysql.sock --port=${port} --bind-address=${HOST} --mysqlx=off`;
  const start = `cp -a ${quote(join(folder, "data"))} /tmp/mysql-data && ${inBackground("mysql", `${server} ${options}`, "ready for connections")}`;
  return { start, ...combine(toolchainOf(program), { toolchains: [folder], env }) };
}

export async function mongodb(program: string): Promise<Server> {
  const port = 27017;
  const server = `${quote(program)} --dbpath /tmp/.mongodb --port ${port} --bind_ip ${HOST} --wiredTigerCacheSizeGB 0.25`;
  const url = `mongodb://${HOST}:${port}/app`;
  const env = {
    MONGODB_URI: url,
    MONGODB_URL: url,
    MONGO_URI: url,
    MONGO_URL: url,
    // mongodb-memory-server would otherwise download a server of its own.
    MONGOMS_SYSTEM_BINARY: program,
    MONGOMS_SYSTEM_BINARY_VERSION_CHECK: "false",
  };
  const start = `mkdir /tmp/.mongodb && ${inBackground("mongodb", server, "waiting for connections")}`;
  return { start, ...combine(toolchainOf(program), { env }) };
}

export async function redis(program: string): Promise<Server> {
  const port = 6379;
  const server = `${quote(program)} --port ${port} --bind ${HOST} --save '' --dir /tmp`;
  const env = { REDIS_URL: `redis://${HOST}:${port}`, REDIS_HOST: HOST, REDIS_PORT: `${port}` };
  return { start: inBackground("redis", server, "ready to accept"), ...combine(toolchainOf(program), { env }) };
}

/** A script that starts a server, and returns once its log has these words or it has ended. */
function inBackground(name: string, server: string, ready: string): string {
  const log = `/tmp/.${name}.log`;
  return `{ ${server} >${log} 2>&1 & until grep -qsi ${quote(ready)} ${log}; do kill -0 $! || break; sleep 0.02; done; cat ${log}; kill -0 $!; }`;
}

/** Making a database takes seconds, so each job starts from a copy of one. The script makes it in `data`. */
async function emptyDatabase(project: Project, name: string, program: string, script: string): Promise<Entry> {
  const command = { argv: shell(script), directory: "", label: name };
  return cached(project.cacheDir, {
    name,
    key: [program, (await stat(program)).mtimeMs],
    label: name,
    fill: async (entry) =>
      (await runCommand(project.sandbox, workspaceWith(entry, toolchainOf(program)), command, { keepWrites: true }))
        .step,
  });
}

/** The user, the password and the database all have the one name. */
function loginVariables(prefixes: string[], port: number, name: string): Record<string, string> {
  const parts = Object.entries({ HOST, PORT: `${port}`, USER: name, PASSWORD: name, DATABASE: name });
  const variables = prefixes.flatMap((prefix) => parts.map(([part, value]) => [prefix + part, value]));
  return { ...Object.fromEntries(variables), DB_NAME: name };
}
