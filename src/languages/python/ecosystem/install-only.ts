import { join } from "node:path";
import { type Step, succeeded } from "../../../model/checks.ts";
import type { Snapshot } from "../../../model/fix.ts";
import { WORKSPACE_ROOT } from "../../../sandbox/workspace.ts";
import { cached } from "../../../ecosystems/cache.ts";
import type { Imports, Project, Provision } from "../../../ecosystems/ecosystem.ts";
import { workspaceWith } from "../../../ecosystems/provision.ts";
import { runCommand } from "../../../ecosystems/steps.ts";
import { openInstaller } from "./fetch.ts";
import { newIndex, reusableEnvironment } from "./install.ts";
import { mentionedRequirements } from "./mentioned.ts";
import { isFromIndex, nameOf, requirementsOf } from "./requirements.ts";

const PACKAGES = "/sandbox/python/site-packages";
/** Distributions whose name does not follow from that of their module. */
const DISTRIBUTIONS: Record<string, string> = {
  attr: "attrs",
  bs4: "beautifulsoup4",
  Crypto: "pycryptodome",
  git: "gitpython",
  PIL: "pillow",
  rest_framework: "djangorestframework",
  yaml: "pyyaml",
  multipart: "python-multipart",
};

/** The checkout's environment if it fits, or else these alone, as wheels. */
export async function installOnly(
  project: Project,
  snapshot: Snapshot,
  python: Provision,
  imports: Imports,
): Promise<Provision> {
  const [wanted, onBase] = await Promise.all([
    requirementsOf(snapshot, project.directory),
    requirementsOf(project.fix.base, project.directory),
  ]);
  const reused = wanted.packages.length > 0 && (await reusableEnvironment(project, wanted, wanted.packages));
  if (reused) return reused;

  const declared = [...wanted.packages, ...wanted.pins].filter(isFromIndex);
  const mentioned = await mentionedRequirements(project.fix.base, project.directory);
  const known = [...declared, ...mentioned.filter((line) => !onBase.local.includes(nameOf(line)))];
  const found = imports.names.toSorted().flatMap((module) => {
    const name = nameOf(DISTRIBUTIONS[module] ?? module);
    const spellings = [name, `py${name}`, `python-${name}`, `${name}-python`];
    const line =
      known.find((requirement) => spellings.includes(nameOf(requirement))) ??
      (imports.wellKnown.includes(module) && name);
    // Extras bring much that an import does not need.
    return line ? [{ module, line: line.replace(/\[.*?\]/, "") }] : [];
  });
  if (found.length === 0 || newIndex(wanted, onBase)) return {};
  const origins = { options: onBase.options, indexes: onBase.indexes };

  const pins = declared.filter((line) => /^[\w.-]+ *==/.test(line));
  // An old release may have no wheel for this Python, or may not load on it.
  const choices = [
    { lines: found.map(({ line }) => line), pins },
    { lines: found.map(({ line }) => nameOf(line)), pins: [] },
  ];
  for (const [index, { lines, pins: constraints }] of choices.entries()) {
    const label = `pip install ${lines.join(" ")}`;
    const fill = async (entry: string): Promise<Step> => {
      const workspace = workspaceWith(entry, python, { env: { PYTHONPATH: join(WORKSPACE_ROOT, "packages") } });
      const installer = await openInstaller(project, entry, python, origins, true);
      const step = await installer({ packages: lines, pins: constraints, wheelsOnly: true });
      if (!succeeded(step)) return step;
      // Importing them once, offline, also compiles just the files that every start needs.
      const argv = ["python3", "-c", `import ${found.map(({ module }) => module).join()}`];
      const loaded = await runCommand(project.sandbox, workspace, { argv, directory: "", label }, { keepWrites: true });
      return index === choices.length - 1 ? step : loaded.step;
    };
    const { folder, step } = await cached(project.cacheDir, {
      name: "python-some",
      key: [lines, constraints, origins, python.toolchains],
      label,
      fill,
    });
    if (succeeded(step))
      return {
        layers: [{ source: join(folder, "packages"), target: PACKAGES }],
        env: { FIXTRIAL_PACKAGES: PACKAGES, ...(index === 0 && { FIXTRIAL_AS_DECLARED: "1" }) },
      };
  }
  return {};
}
