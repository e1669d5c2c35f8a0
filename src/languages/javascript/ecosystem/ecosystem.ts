import type { Command, Ecosystem, Project, Revision, TestCommand, TypeCheck } from "../../../ecosystems/ecosystem.ts";
import { textOf } from "../../../ecosystems/files.ts";
import { shell } from "../../../ecosystems/shell.ts";
import { install } from "./install.ts";
import { installOnly } from "./install-only.ts";
import { load } from "./load.ts";
import { type Manifest, manifestOf } from "../../../ecosystems/package-json.ts";
import { affectedPackages, installRootOf, isPackage, requiredBy, withLocalDependencies } from "./packages.ts";
import { reportingScript } from "./runners.ts";
import { buildScriptOf, expand, expandCalls, scriptCommand } from "../../../ecosystems/package-scripts.ts";
import { startCommands } from "./start.ts";
import { toolchain } from "./toolchain.ts";

/** What `npm init` writes, and its like. */
const NO_TESTS = /^\s*(echo\b[^&|;]*((&&|;)\s*exit \d)?|exit \d|true|:)?\s*$/;
const DIRECT = { vitest: "vitest run", jest: "jest", mocha: "mocha", ava: "ava" };
const TYPECHECK_SCRIPTS = ["typecheck", "type-check", "check-types", "check:types"];

export const node: Ecosystem = {
  name: "node",
  language: "javascript",
  runsWithoutManifest: true,
  manifest: /^package\.json$/,
  isPackage,
  dependencyFiles: /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|(yarn|bun)\.lock)$/,
  toolchain,
  install,
  installOnly,
  build,
  typecheck,
  load,
  tests,
  reporting: async ({ fix }, script, results) =>
    reportingScript(expandCalls((await manifestOf(fix.base, "")).scripts, script), results),
  startCommands,
};

async function build(project: Project, { snapshot }: Revision): Promise<Command[]> {
  const commands: Command[] = [];
  for (const directory of await withLocalDependencies(snapshot, await affectedPackages(project))) {
    const manifest = await manifestOf(snapshot, directory);
    const name = buildScriptOf(manifest.scripts);
    if (name) commands.push(scriptCommand(manifest, directory, name, expand(manifest.scripts, name)));
  }
  return commands;
}

async function typecheck({ fix, directory }: Project): Promise<TypeCheck | undefined> {
  const manifest = await manifestOf(fix.base, directory);
  const { scripts } = manifest;
  const name = TYPECHECK_SCRIPTS.find((name) => scripts[name]);
  const built = buildScriptOf(scripts);
  if (built && /\btsc\b/.test(expand(scripts, built))) return undefined;
  const errorsIn = (output: string): string[] =>
    [...output.matchAll(/^(.+?)[(:]\d+[,:]\d+(?:\):| -) error (TS\d+: .{0,200})/gm)].map(
      ([, file, error]) => `${file}: ${error}`,
    );
  if (name)
    return { ...scriptCommand(manifest, directory, name, expand(scripts, name, built)), isGuessed: false, errorsIn };
  const changesTypes = fix.changes.some(({ headPath }) => /\.[cm]?tsx?$/.test(headPath ?? ""));
  if (!changesTypes || !(await textOf(fix.base, directory, "tsconfig.json"))) return undefined;
  return { argv: shell("tsc --noEmit"), directory, label: "tsc --noEmit", isGuessed: true, errorsIn };
}

async function tests(project: Project, _revision: Revision, results: string): Promise<TestCommand[]> {
  const { base } = project.fix;
  const commands = new Map<string, TestCommand>();
  for (const affected of await affectedPackages(project)) {
    // A member of a workspace may leave its tests to the root.
    for (const directory of [affected, await installRootOf(base, affected)]) {
      const manifest = await manifestOf(base, directory);
      if (NO_TESTS.test(manifest.scripts.test ?? "")) continue;
      const done = directory === affected ? buildScriptOf(manifest.scripts) : undefined;
      const script = expand(manifest.scripts, "test", done);
      const reporting = reportingScript(script, results);
      commands.set(directory, {
        ...scriptCommand(manifest, directory, "test", script),
        ...reporting,
        runner: reporting.listsEveryCase ? undefined : runnerOf(manifest, directory, results),
      });
      break;
    }
  }
  return [...commands.values()];
}

/** A runner that the package depends on, where its test script goes through something else. */
function runnerOf(manifest: Manifest, directory: string, results: string): TestCommand | undefined {
  const [, direct] = Object.entries(DIRECT).find(([name]) => name in requiredBy(manifest)) ?? [];
  if (!direct) return undefined;
  return { ...scriptCommand(manifest, directory, "test", direct), ...reportingScript(direct, results), label: direct };
}
