// Programs that a project's authors have on their machines, and that its dependencies do not bring.
import { existsSync } from "node:fs";
import { symlink } from "node:fs/promises";
import { join } from "node:path";
import { upwardFrom } from "../../../ecosystems/files.ts";
import { succeeded, withNotes } from "../../../model/checks.ts";
import { cached } from "../../../ecosystems/cache.ts";
import type { Installation, Project, Provision } from "../../../ecosystems/ecosystem.ts";
import { fetchInto } from "../../../ecosystems/fetching.ts";
import { manifestOf } from "../../../ecosystems/package-json.ts";
import { buildScriptOf, expand } from "../../../ecosystems/package-scripts.ts";
import { workspaceWith } from "../../../ecosystems/provision.ts";
import { concealReceipts } from "../../../ecosystems/receipts.ts";
import { wordsOf } from "../../../ecosystems/shell.ts";
import { ABSENT } from "../../../ecosystems/steps.ts";
import { resolutionDate } from "../../../ecosystems/versions.ts";
import type { Manager } from "./managers.ts";
import { requiredBy } from "./packages.ts";
import { settingsFor } from "./settings.ts";

/** The public package of each. No other name is looked up, since anyone may have published a package under it. */
const GLOBAL_TOOLS: Record<string, string> = {
  tsc: "typescript",
  jest: "jest",
  mocha: "mocha",
  grunt: "grunt-cli",
  gulp: "gulp-cli",
  rimraf: "rimraf",
};
const NPM_INSTALL = "npm install --ignore-scripts --no-audit --no-fund --no-save --prefix=.".split(" ");

/** pnpm, Yarn or Bun in the version that base asks for, so that the machine needs none of them. */
export async function fetchManager(
  project: Project,
  manager: Manager,
  root: string,
  node: Provision,
): Promise<Installation> {
  const fetched = await fetchPrograms(project, root, node, [manager.package ?? ""], manager);
  return { ...fetched, env: { ...fetched.env, ...manager.env } };
}

/** The common tools that base's build and test scripts run, where no installed package has them. */
export async function fetchGlobalTools(
  project: Project,
  node: Provision,
  { layers = [] }: Provision,
): Promise<Installation> {
  const { base } = project.fix;
  const { scripts } = await manifestOf(base, project.directory);
  const names = [buildScriptOf(scripts), "test"].flatMap((name) => (name && scripts[name] ? name : []));
  const words = new Set(names.flatMap((name) => wordsOf(expand(scripts, name))));
  const above = await Promise.all(upwardFrom(project.directory).map((folder) => manifestOf(base, folder)));
  // A tool that base declares is no global one, so a fix that removes it has to do without.
  const isDeclared = (name: string): boolean => above.some((manifest) => name in requiredBy(manifest));
  const missing = Object.entries(GLOBAL_TOOLS)
    .filter((spellings) => !spellings.some(isDeclared))
    .filter(
      ([program]) => words.has(program) && !layers.some(({ source }) => existsSync(join(source, ".bin", program))),
    )
    .map(([, name]) => name);
  if (missing.length === 0) return { step: ABSENT };
  const before = await resolutionDate(base);
  const { step, ...tools } = await fetchPrograms(project, project.directory, node, [
    ...missing,
    ...(before ? [`--before=${before}`] : []),
  ]);
  // Without them, the step that needs one names it.
  if (!succeeded(step)) return { step: ABSENT };
  return {
    ...tools,
    step: withNotes(
      ABSENT,
      missing.map((name) => `${name} is run by a script and not declared, so it was installed apart.`),
    ),
  };
}

async function fetchPrograms(
  project: Project,
  root: string,
  node: Provision,
  packages: string[],
  { programs = ".bin", aliases = [], program = "npm" }: Partial<Manager> = {},
): Promise<Installation> {
  const label = `npm install ${packages.join(" ")}`;
  const settings = await settingsFor(project, root);
  const { folder, step } = await cached(project.cacheDir, {
    name: "node-tools",
    key: [packages, aliases],
    label,
    async fill(staging) {
      const command = { argv: [...NPM_INSTALL, ...packages], directory: "", label, unavailable: /^/ };
      const fetched = await fetchInto(project, workspaceWith(staging, node), command, settings);
      await concealReceipts([join(staging, "node_modules")]);
      for (const alias of succeeded(fetched) ? aliases : [])
        await symlink(program, join(staging, "node_modules", programs, alias));
      return fetched;
    },
  });
  return succeeded(step)
    ? { step, toolchains: [folder], env: { PATH: join(folder, "node_modules", programs) } }
    : { step };
}
