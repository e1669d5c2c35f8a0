import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type Step, succeeded, withNotes } from "../../../model/checks.ts";
import type { Workspace } from "../../../sandbox/sandbox.ts";
import { WORKSPACE_ROOT } from "../../../sandbox/workspace.ts";
import { cached } from "../../../ecosystems/cache.ts";
import type { Installation, Project, Provision } from "../../../ecosystems/ecosystem.ts";
import { fetchInto } from "../../../ecosystems/fetching.ts";
import { inRepository, isFolderWithin, parsed, readWithin, textOf, writeWithin } from "../../../ecosystems/files.ts";
import { workspaceWith } from "../../../ecosystems/provision.ts";
import { concealReceipts } from "../../../ecosystems/receipts.ts";
import { runCommand } from "../../../ecosystems/steps.ts";
import { resolutionDate } from "../../../ecosystems/versions.ts";
import { CHECK_PROGRAMS } from "../../../ecosystems/test-runs.ts";
import { eased, notesOn, optionsFor, type Terms, withNativeParts, withoutAddresses } from "./concessions.ts";
import { GLOBAL_SETTINGS, settingsFor } from "./settings.ts";
import { isMachines } from "./toolchain.ts";
import type { Manager } from "./managers.ts";
import { sourcesOf, usesGit } from "./sources.ts";
import { fingerprintOf, PNPM_WORKSPACE, type Wanted } from "./wanted.ts";

export interface Order {
  manager: Manager;
  wanted: Wanted;
  onBase: Wanted;
  terms: Terms;
  tools: Provision;
}

/** In an entry, the terms on which it was installed. */
const TERMS = "terms.json";
const MAX_FAILED_SCRIPTS = 5;

/**
 * Installs into a copy of base, which takes nothing from the fix but its lists of dependencies and its lockfile. Only for
 * base's own dependencies are the terms eased.
 */
export async function fetchPackages(project: Project, order: Order): Promise<Installation & { terms: Terms }> {
  const { manager, wanted } = order;
  const label = `${manager.program} ${optionsFor(manager, order.terms)[0]}`;
  const settings = await settingsFor(project, wanted.root);
  const sources = await sourcesOf(order.onBase);
  const readsProjectFiles = /file:|patch|portal:/.test(fingerprintOf(wanted));
  const paths = wanted.members.map(({ folder }) => inRepository(folder, "node_modules"));
  const isBase = fingerprintOf(wanted) === fingerprintOf(order.onBase);
  const env = {
    // Package managers build a git dependency whatever they are told about scripts.
    ...(!usesGit(sources) && { GIT_ALLOW_PROTOCOL: "none" }),
    // A Node that was downloaded would not find the settings of the machine's.
    ...(!isMachines(order.tools) && existsSync(GLOBAL_SETTINGS) && { npm_config_globalconfig: GLOBAL_SETTINGS }),
  };

  const fill = async (entry: string, terms: Terms): Promise<Step & { isPartial?: boolean }> => {
    const staging = join(entry, "staging");
    await rm(staging, { recursive: true, force: true });
    await stage(project, staging, { ...order, terms });
    const workspace = workspaceWith(staging, order.tools);
    const command = { argv: [manager.program, ...optionsFor(manager, terms)], directory: wanted.root, env, label };
    const step = await fetchInto(project, workspace, command, settings);
    const easier = isBase && !succeeded(step) && eased(terms, step, manager, wanted, sources);
    // Once the lockfile no longer decides, base's date does.
    const date =
      terms.lockfile === "frozen" && easier && easier.lockfile !== "frozen" && (await resolutionDate(project.fix.base));
    if (easier) return fill(entry, date ? { ...easier, before: date } : easier);
    if (!succeeded(step)) return step;

    // The scripts of a package that the fix chose must not learn the registry's address either.
    await concealReceipts(
      paths.map((path) => join(staging, path)),
      wanted.lockfile,
    );
    await stageLockfile(staging, order);
    const notes = [...notesOn(terms, manager), ...(await runInstallScripts(project, workspace, paths))];
    for (const path of paths) {
      if (!(await isFolderWithin(staging, path))) continue;
      await mkdir(dirname(join(entry, "tree", path)), { recursive: true });
      await rename(join(staging, path), join(entry, "tree", path));
    }
    await rm(staging, { recursive: true, force: true });
    await writeWithin(entry, TERMS, JSON.stringify(terms));
    return { ...withNotes(step, notes), isPartial: terms.without.length > 0 };
  };

  const key = [fingerprintOf(wanted), manager, order.terms, settings.projectTexts, order.tools.version];
  const { folder, step } = await cached(project.cacheDir, {
    name: "node",
    key: [key, readsProjectFiles && project.fix.base.revision],
    label,
    fill: (entry) => fill(entry, order.terms),
  });
  const layers = paths.map((path) => ({ source: join(folder, "tree", path), target: join(WORKSPACE_ROOT, path) }));
  const terms = parsed<Terms>(await readWithin(folder, TERMS)) ?? order.terms;
  return { step, terms, layers: layers.filter(({ source }) => existsSync(source)) };
}

/** A script that fails, as one that downloads will, leaves its package as it was fetched. Gives a note on each such. */
async function runInstallScripts(project: Project, workspace: Workspace, paths: string[]): Promise<string[]> {
  const argv = ["node", join(CHECK_PROGRAMS, "install-scripts.cjs"), ...paths];
  const options = { keepWrites: true, readable: [CHECK_PROGRAMS] };
  const { output } = await runCommand(
    project.sandbox,
    workspace,
    { argv, directory: "", label: "install scripts" },
    options,
  );
  const names = output.match(/^(@[\w.-]+\/)?[\w.-]+$/gm) ?? [];
  return names
    .slice(0, MAX_FAILED_SCRIPTS)
    .map(
      (name) =>
        `${name} was installed, but its script failed offline. If it is needed, install the dependencies in the checkout.`,
    );
}

async function stage(project: Project, staging: string, order: Order): Promise<void> {
  const { base } = project.fix;
  await mkdir(staging);
  await base.exportTo(staging);
  for (const { folder, manifest, fields, overrides } of order.wanted.members) {
    const original = parsed<{ pnpm?: object }>(await textOf(base, folder, "package.json"));
    const pnpm = original?.pnpm || overrides ? { ...original?.pnpm, overrides } : undefined;
    const kept = (list: Record<string, string>): object =>
      Object.fromEntries(Object.entries(list).filter(([name]) => !order.terms.without.includes(name)));
    const lists = order.terms.without.length > 0 && {
      dependencies: kept(manifest.dependencies),
      devDependencies: kept(manifest.devDependencies),
    };
    const staged = {
      ...original,
      name: manifest.name,
      version: manifest.version,
      ...fields,
      ...lists,
      pnpm,
      scripts: undefined,
    };
    await writeWithin(staging, inRepository(folder, "package.json"), `${JSON.stringify(staged, null, 2)}\n`);
  }
  if (JSON.stringify(order.wanted.catalogs) !== JSON.stringify(order.onBase.catalogs)) {
    const { parse, stringify } = await import("yaml");
    const file = inRepository(order.wanted.root, PNPM_WORKSPACE);
    const original = parsed<object>(await textOf(base, file), parse);
    await writeWithin(staging, file, stringify({ ...original, ...order.wanted.catalogs }));
  }
  await stageLockfile(staging, order);
}

async function stageLockfile(staging: string, { manager, wanted, terms }: Order): Promise<void> {
  const lockfile = inRepository(wanted.root, manager.lockfile);
  if (!wanted.lockfile || terms.lockfile === "ignored") return rm(join(staging, lockfile), { force: true });
  const text = terms.byHash ? withoutAddresses(wanted.lockfile) : wanted.lockfile;
  await writeWithin(staging, lockfile, manager.program === "npm" ? withNativeParts(text) : text);
}
