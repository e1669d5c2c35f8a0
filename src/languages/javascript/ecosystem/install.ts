import { posix } from "node:path";
import { succeeded } from "../../../model/checks.ts";
import type { Snapshot } from "../../../model/fix.ts";
import { firstOfEach } from "../../../model/groups.ts";
import type { Installation, Project, Provision } from "../../../ecosystems/ecosystem.ts";
import { untrustedSource } from "../../../ecosystems/fetching.ts";
import { inRepository, parsed, textOf } from "../../../ecosystems/files.ts";
import { combine } from "../../../ecosystems/provision.ts";
import { ABSENT, failed, INSTALL, joinSteps, passed, unavailable } from "../../../ecosystems/steps.ts";
import { fetchPackages } from "./fetch.ts";
import { installCommandsOf, type Manager, managerOf } from "./managers.ts";
import { authorsTerms, type Terms } from "./concessions.ts";
import { isMachines } from "./toolchain.ts";
import { resolutionDate } from "../../../ecosystems/versions.ts";
import { affectedPackages, installRootOf, membersOf } from "./packages.ts";
import { reusableLayers } from "./reuse.ts";
import { sourcesOf } from "./sources.ts";
import { fetchGlobalTools, fetchManager } from "./tools.ts";
import { fingerprintOf, firstUnlocked, type Wanted, wantedBy, wantsNothing } from "./wanted.ts";

export async function install(project: Project, snapshot: Snapshot, node: Provision): Promise<Installation> {
  const packages = await affectedPackages(project);
  const roots = new Set(await Promise.all(packages.map((folder) => installRootOf(project.fix.base, folder))));
  const installations = await Promise.all([...roots].map((root) => installRoot(project, snapshot, root, node)));
  if (installations.every(({ step }) => succeeded(step)))
    installations.push(await fetchGlobalTools(project, node, combine(...installations)));
  const step = joinSteps(installations.map((installation) => installation.step));
  return { step: step.status === "passed" ? { ...step, command: INSTALL } : step, ...combine(...installations) };
}

async function installRoot(project: Project, snapshot: Snapshot, root: string, node: Provision): Promise<Installation> {
  const { base } = project.fix;
  const manager = await managerOf(base, root);
  const read = async (source: Snapshot): Promise<Wanted> =>
    wantedBy(source, await membersOf(source, root), manager.lockfile);
  const [wanted, onBase] = await Promise.all([read(snapshot), read(base)]);
  const text = await textOf(snapshot, root, "package.json");
  if (text && !parsed(text))
    return { step: failed(INSTALL, `${inRepository(root, "package.json")} is not valid JSON.`) };

  // A lockfile that was already out of step on base is not the fix's fault.
  const frozen = Boolean(wanted.lockfile) && !(await firstUnlocked(onBase));
  const unlocked = frozen && (await firstUnlocked(wanted));
  if (unlocked)
    return { step: failed(INSTALL, `package.json asks for ${unlocked}, which ${manager.lockfile} does not hold.`) };
  if (wantsNothing(wanted)) return { step: ABSENT };

  const isChanged = fingerprintOf(wanted) !== fingerprintOf(onBase);
  // Only its own manager can say whether a changed pnpm or Yarn lockfile is in step. The checkout's addons fit only the
  // machine's Node.
  const needsOwnInstall = (isChanged && manager.package) || !isMachines(node);
  const layers = needsOwnInstall ? undefined : await reusableLayers(project, wanted, manager.lockfile);
  const scripts = wanted.members.flatMap(({ manifest }) => Object.values(manifest.scripts));
  const needsManager = manager.package && (!layers || scripts.some((script) => script.includes(manager.program)));
  const tool = needsManager ? await fetchManager(project, manager, root, node) : { step: ABSENT };
  if (layers) return { ...tool, step: passed(INSTALL), layers };
  if (!succeeded(tool.step)) return tool;

  if (isChanged) {
    const trusted = await sourcesOf(onBase);
    const source = [...(await sourcesOf(wanted))].find((source) => !trusted.has(source));
    if (source) return { step: unavailable(untrustedSource(source)) };
  }
  const before = wanted.lockfile || manager.program !== "npm" ? undefined : await resolutionDate(base);
  const terms: Terms = {
    ...authorsTerms(await installCommandsOf(base)),
    lockfile: frozen ? "frozen" : "loose",
    before,
    without: [],
  };
  const order = {
    manager: await narrowed(project, manager, wanted),
    wanted,
    onBase,
    terms,
    tools: combine(node, tool),
  };
  let fetched = await fetchPackages(project, order);
  if (isChanged && !succeeded(fetched.step)) {
    // The fix gets the terms that base needed, and may ask for a version that is newer than base.
    const { terms: needed } = await fetchPackages(project, { ...order, wanted: onBase });
    const tries = firstOfEach([terms, needed, { ...needed, before: undefined }], (each) => JSON.stringify(each));
    for (const each of tries.slice(1)) {
      if (!succeeded(fetched.step)) fetched = await fetchPackages(project, { ...order, terms: each });
    }
  }
  return { step: fetched.step, ...combine(tool, fetched) };
}

/** pnpm gives each member only what it declares, so those that no step uses need not be installed. */
async function narrowed(project: Project, manager: Manager, { root, members }: Wanted): Promise<Manager> {
  const affected = await affectedPackages(project);
  const testsItself = (folder: string): boolean =>
    folder !== root && members.some((member) => member.folder === folder && member.manifest.scripts.test);
  if (manager.program !== "pnpm" || !affected.every(testsItself)) return manager;
  const filters = [
    "--filter={.}",
    ...affected.map((folder) => `--filter={./${posix.relative(`/${root}`, `/${folder}`)}}...`),
  ];
  return { ...manager, frozen: [...manager.frozen, ...filters], loose: [...manager.loose, ...filters] };
}
