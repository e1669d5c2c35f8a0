import { mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Step } from "../../../model/checks.ts";
import type { ChangedFile, Ecosystem, Project, Revision } from "../../../ecosystems/ecosystem.ts";
import { folderOf } from "../../../ecosystems/files.ts";
import { LOAD, passed, runCommand } from "../../../ecosystems/steps.ts";
import { CHECK_PROGRAMS } from "../../../ecosystems/test-runs.ts";
import { install } from "./install.ts";
import { installOnly } from "./install-only.ts";
import { startCommands } from "./start.ts";
import { reportingScript, tests } from "./tests.ts";
import { toolchain } from "./toolchain.ts";
import { build } from "./own-packages.ts";

export const python: Ecosystem = {
  name: "python",
  language: "python",
  runsWithoutManifest: true,
  manifest: /^(pyproject\.toml|requirements\.txt|setup\.(py|cfg)|manage\.py)$/,
  dependencyFiles:
    /(^|\/)(pyproject\.toml|setup\.(py|cfg)|(uv|poetry)\.lock|uv\.toml)$|requirements.*\.(txt|in)$|(^|\/)Pipfile$/,
  toolchain,
  install,
  installOnly,
  build,
  load,
  tests,
  reporting: async (_project, script, results) => reportingScript(script, results),
  startCommands,
};

async function load(project: Project, { workspace }: Revision, files: ChangedFile[]): Promise<Step> {
  const changed = files.filter(({ text, before }) => text !== before);
  if (changed.length === 0) return passed(LOAD);
  const list = join(await mkdtemp(join(project.scratch, "load-")), "files.json");
  await writeFile(list, JSON.stringify(changed));
  // Of the fix's manifests only the package's own are read, and only as text, so what it declares may not have been installed.
  const isUnread = (file: string): boolean =>
    /(^|\/)setup\.py$/.test(file) || (python.dependencyFiles.test(file) && folderOf(file) !== project.directory);
  const changesSetup = project.fix.changes.some(({ headPath }) => isUnread(headPath ?? ""));
  const argv = ["python3", join(CHECK_PROGRAMS, "load.py"), list];
  const command = { argv, directory: "", label: LOAD, ...(changesSetup && { unavailable: /: cannot find "\w/ }) };
  return (await runCommand(project.sandbox, workspace, command, { readable: [CHECK_PROGRAMS, list] })).step;
}
