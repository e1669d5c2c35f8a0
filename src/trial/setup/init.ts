import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { locate } from "../../ecosystems/locate.ts";
import { manifestOf } from "../../ecosystems/package-json.ts";
import { detectNeeds } from "../../ecosystems/recipe/detect.ts";
import { quote } from "../../ecosystems/shell.ts";
import { openRepository, type Repository } from "../../git/repository.ts";
import { makeStateFolder } from "../../git/state-folder.ts";
import { CONFIG_FILES, Config, configSchema } from "../../intake/config.ts";
import { InputError, messageOf } from "../../model/errors.ts";
import type { Snapshot } from "../../model/fix.ts";
import { isWithin } from "../../model/paths.ts";
import { OPENAPI_FILE } from "../../http/openapi.ts";
import { inlineYaml, loginFor } from "../../oracle/recipe/suggest.ts";
import { environmentFor, variablesRead } from "../../oracle/discover/environment.ts";
import { type Project, readProject } from "../../oracle/discover/project.ts";
import { type Route, routesOf } from "../../oracle/discover/routes.ts";
import { packagePath } from "../../process/installation.ts";
import { servedRoutes } from "../../oracle/recipe/served-routes.ts";
import { withScratch } from "../../process/scratch.ts";
import { openSandbox } from "../../sandbox/open.ts";
import { startRevisions } from "../context.ts";
import { anchorOf } from "./main-package.ts";

export interface SetupOptions {
  repo?: string;
  stateDir?: string;
  /** In a monorepo, the folder to look at. */
  package?: string;
  progress?: (text: string) => void;
}

const SET_BY_SERVERS = /^(DATABASE_URL$|PG|POSTGRES_|DB_|REDIS_|MONGO|MYSQL_)/;

/** Writes a configuration that changes nothing until a line of it is switched on. Gives the file's path. */
export async function init(options: SetupOptions): Promise<string> {
  const repository = await openRepository(options.repo ?? ".", options.stateDir);
  if (repository.bare) throw new InputError(`${repository.root} has no working tree. Run fixtrial init in a clone.`);
  const [file = "", ...others] = CONFIG_FILES.map((name) => join(repository.root, name));
  const existing = [file, ...others].find(existsSync);
  if (existing) throw new InputError(`${existing} exists already. Edit it, or move it away first.`);

  const draft = await draftFor(repository, options);
  try {
    await writeFile(file, `# yaml-language-server: $schema=${await schemaFor(repository)}\n${draft}`, { flag: "wx" });
  } catch (error) {
    throw new InputError(`Cannot write ${file} (${messageOf(error)}). Check the folder's permissions.`);
  }
  return file;
}

/** A path that editors can follow: the installed schema, or a copy when Fixtrial is installed elsewhere. */
async function schemaFor({ root, stateDir }: Repository): Promise<string> {
  const installed = packagePath("schemas/config.schema.json");
  if (isWithin(installed, root)) return `./${relative(root, installed)}`;
  const copy = join(makeStateFolder(stateDir, "schemas"), "config.schema.json");
  await writeFile(copy, JSON.stringify(configSchema(), null, 2));
  return `./${relative(root, copy)}`;
}

/** Only the running service knows under which prefix a router is mounted. Without it, no route is guessed. */
async function knownRoutes(
  repository: Repository,
  head: Snapshot,
  anchors: string[],
  project: Project,
  { progress }: SetupOptions,
): Promise<Route[]> {
  const written = routesOf(project.sources);
  if (written.prefixes.every((prefix) => prefix === "")) return written.routes;
  const sandbox = await openSandbox().catch(() => undefined);
  if (!sandbox) return [];
  const fix = { base: head, head, changes: [], description: "" };
  const context = {
    repository,
    config: Config.parse({}),
    alerts: [],
    fix,
    sandbox,
    seed: 0,
    skipChecks: true,
    progress,
  };
  return withScratch(async (scratch) => {
    const revisions = startRevisions({ ...context, scratch }, anchors);
    const [program] = await Promise.all([revisions.base, revisions.head]);
    return program ? servedRoutes(project, sandbox, program) : [];
  });
}

async function draftFor(repository: Repository, options: SetupOptions): Promise<string> {
  const snapshot = repository.snapshot(await repository.commit("HEAD"));
  const anchors = await anchorOf(snapshot, options.package);
  const { ecosystem, directory } = await locate(snapshot, anchors);
  const [needs, project, { scripts }] = await Promise.all([
    detectNeeds(snapshot, directory),
    readProject(snapshot, anchors),
    manifestOf(snapshot, directory),
  ]);
  const command = (found: string | undefined): string =>
    inlineYaml(found ? `${directory && `cd ${quote(directory)} && `}${found}` : "COMMAND");
  const script = (name: string): string => command(scripts[name] && `npm run ${name}`);
  const known = environmentFor(project, {});
  const unknown = variablesRead(project.sources).filter(
    ({ name, optional }) => !optional && !known[name] && !(needs.services.length > 0 && SET_BY_SERVERS.test(name)),
  );
  const routes = await knownRoutes(repository, snapshot, anchors, project, options);
  const pages = routes.filter(({ methods, path }) => methods.includes("GET") && !path.includes(":"));
  const health = pages.find(({ path }) => /health|ready|status|ping/.test(path));
  const requests = pages.filter((page) => page !== health).map(({ path }) => `GET ${path}`);

  return `## Fixtrial reads this file from the base revision, so commit it. Check it with: fixtrial doctor
## Detected: ${ecosystem.name === "unknown" ? "no known kind of" : `a ${ecosystem.name}`} project${directory && ` in ${inlineYaml(directory)}`}. What is commented out is found or guessed without you.
## To set a key, take away its "# " and fill in the words in capitals. Commands run in the repository's root.

## Throw-away servers, fresh for each run: postgres, redis, mongodb, mysql.
${needs.services.length > 0 ? `services: [${needs.services.join(", ")}]` : "# services: [postgres]"}

# commands:
#   build: ${script("build")}
#   test: ${script("test")}

# service:
#   migrate: ${command(needs.migrate?.written)}
#   seed: ${command(needs.seed?.written)}
#   start: ${script("start")}
#   ready: ${inlineYaml(health?.path ?? "/PATH")}
#   env: ${inlineYaml(Object.fromEntries((unknown.length > 0 ? unknown : [{ name: "NAME" }]).map(({ name }) => [name, "VALUE"])))}
##  Log in as a seeded user. Cookies and tokens are carried forward.
#   login: ${inlineYaml(loginFor(project, routes))}
##  Ordinary use, which a fix must keep working.
#   requests: ${inlineYaml(requests.length > 0 ? [...new Set(requests)].slice(0, 3) : ["GET /PATH"])}
#   openapi: ${inlineYaml(project.files.find((name) => OPENAPI_FILE.test(name)) ?? "FILE")}

## Your own checks, in any language. The service's address is in $FIXTRIAL_URL.
## security exits 1 while the weakness is open; legitimate exits 0 while ordinary use works.
# oracle:
#   security: COMMAND
#   legitimate: COMMAND

## A command that prints SARIF, to see whether the alert closes and new ones open.
# scanner: COMMAND
`;
}
