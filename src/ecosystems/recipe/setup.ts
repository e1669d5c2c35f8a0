import { join } from "node:path";
import type { Recipe, ServiceName } from "../../intake/recipe.ts";
import type { Snapshot } from "../../model/fix.ts";
import type { Sandbox, Workspace } from "../../sandbox/sandbox.ts";
import { WORKSPACE_ROOT } from "../../sandbox/workspace.ts";
import { whyNoDownloads } from "../downloads.ts";
import type { Provision, Setup } from "../ecosystem.ts";
import { manifestOf } from "../package-json.ts";
import { expandCalls } from "../package-scripts.ts";
import type { StartCommand } from "../program.ts";
import { combine } from "../provision.ts";
import { findServer } from "../services.ts";
import { quote, shell } from "../shell.ts";
import { toolchainsNamedIn } from "../toolchains.ts";
import { detectAddresses, detectNeeds, type Needs, type Preparation } from "./detect.ts";
import { copying, examplesOf } from "./examples.ts";

interface SetupRequest {
  base: Snapshot;
  directory: string;
  isolation: Sandbox["isolation"];
  services: ServiceName[] | undefined;
  recipe: Recipe;
}

const GUESS_SECONDS = 60;

export async function setupOf({ base, directory, isolation, recipe, ...given }: SetupRequest): Promise<Setup> {
  // Unconfined, a migration that nobody asked for could reach the machine's own database.
  const needs: Needs = isolation === "none" ? { services: [] } : await detectNeeds(base, directory);
  const { scripts } = await manifestOf(base, "");
  const within = (folder: string, script: string): string =>
    `cd ${quote(join(WORKSPACE_ROOT, folder))} && {\n${script}\n}`;
  const written = (script: string): string =>
    within("", /^(npm|pnpm|yarn) .*$/.test(script) ? expandCalls(scripts, script) : script);

  const step = (key: "migrate" | "seed", guess: Preparation | undefined): string[] => {
    const script = recipe[key];
    if (script) return [`( ${written(script)} ) || { echo "service.${key} failed."; exit 1; }`];
    // A guess that fails leaves the project no worse off than it was.
    return guess ? [`timeout ${GUESS_SECONDS} sh -c ${quote(within(directory, guess.script))} || true`] : [];
  };
  const services = given.services ?? needs.services.filter((name) => findServer(name) ?? !whyNoDownloads());
  const migrate = step("migrate", needs.migrate);
  // Tests that have no server, or only a file of SQL, make their own tables.
  const testsNeedIt = recipe.migrate ?? (services.length > 0 && !needs.migrate?.script.startsWith("psql"));
  const examples = await examplesOf(base, directory);
  // The oracle chooses the service's variables itself.
  const settings = Object.entries(examples.files).filter(([file]) => !/(^|\/)\.env/.test(file));
  return {
    services,
    areServicesGuessed: given.services === undefined,
    examples,
    beforeTests: testsNeedIt ? migrate : [],
    beforeStart: [...copying(Object.fromEntries(settings)), ...migrate, ...step("seed", needs.seed)],
    start: recipe.start && written(recipe.start),
    recipe: { ...recipe, env: { ...(await detectAddresses(base, services)), ...recipe.env } },
  };
}

/** The programs that the recipe names, and its variables with those of the servers filled in. */
export function provisionFor({ recipe }: Setup, servers: Provision): Provision {
  const filled = (value: string): string =>
    value.replace(
      /\$\{(\w+)\}|\$(\w+)/g,
      (text, braced?: string, bare?: string) => servers.env?.[braced ?? bare ?? ""] ?? text,
    );
  const env = Object.entries(recipe.env ?? {}).map(([name, value]) => [name, filled(`${value}`)]);
  const programs = toolchainsNamedIn([recipe.migrate, recipe.seed, recipe.start].join("\n"));
  return combine(programs, { env: Object.fromEntries(env) });
}

/** The workspace with scripts that run in each job once its servers are up. What they print is kept only on failure. */
export function withPreparations(workspace: Workspace, scripts: string[]): Workspace {
  if (scripts.length === 0) return workspace;
  const log = '"$TMPDIR/.preparation.log"';
  const script = `( ${scripts.join("\n")}\n) </dev/null >${log} 2>&1 || { cat ${log} >&2; exit 1; }; exec "$@"`;
  const launcher = workspace.services?.launcher ?? [];
  return { ...workspace, services: { launcher: [...launcher, ...shell(script), "recipe"] } };
}

export function startCommandsOf({ start, recipe: { ready } }: Setup, detected: StartCommand[]): StartCommand[] {
  const commands = start ? [{ argv: shell(start), env: {}, origin: "service.start" }] : detected;
  return ready ? commands.map((command) => ({ ...command, ready })) : commands;
}
