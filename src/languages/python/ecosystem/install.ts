import { existsSync } from "node:fs";
import { mkdir, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { type Step, succeeded, withNotes } from "../../../model/checks.ts";
import type { Snapshot } from "../../../model/fix.ts";
import { findProgram } from "../../../sandbox/programs.ts";
import { cached } from "../../../ecosystems/cache.ts";
import { checkoutFiles, installedFolder } from "../../../ecosystems/checkout.ts";
import type { Installation, Project, Provision } from "../../../ecosystems/ecosystem.ts";
import { untrustedSource } from "../../../ecosystems/fetching.ts";
import { inRepository } from "../../../ecosystems/files.ts";
import { ABSENT, failed, INSTALL, passed, unavailable } from "../../../ecosystems/steps.ts";
import { toolchainOf } from "../../../ecosystems/toolchains.ts";
import { combine } from "../../../ecosystems/provision.ts";
import { adoptionOf, resolutionDate } from "../../../ecosystems/versions.ts";
import { openInstaller, VENV } from "./fetch.ts";
import { installLeniently } from "./lenient.ts";
import { BUILT_FILES, changesNativeCode, hasBackend, installOwn, keepBuiltFiles } from "./own-packages.ts";
import { testRequirementsOf } from "./test-requirements.ts";
import { PYTHON } from "./toolchain.ts";
import { isFromIndex, nameOf, type Requirements, requirementsOf } from "./requirements.ts";
import { runnerOf } from "./tests.ts";

const INDEX_OPTION = /^(-i|--(extra-)?index-url|-f|--find-links)/;

export async function install(project: Project, snapshot: Snapshot, python: Provision): Promise<Installation> {
  const { fix, directory } = project;
  const [wanted, onBase] = await Promise.all([
    requirementsOf(snapshot, directory),
    requirementsOf(fix.base, directory),
  ]);
  if (wanted.unlocked && !onBase.unlocked) {
    return { step: failed(INSTALL, `pyproject.toml asks for ${wanted.unlocked}, which the lockfile does not hold.`) };
  }
  const needed = (await runnerOf(project)) === "pytest" ? [...wanted.packages, "pytest"] : wanted.packages;
  const reused = await reusableEnvironment(project, wanted, needed);
  if (reused) return { step: passed(INSTALL), ...reused };
  const isPackage = onBase.local.length > 0 || (await hasBackend(fix.base, directory));
  if (needed.length === 0 && !isPackage) return { step: ABSENT };

  const trusted = new Set([...onBase.packages, ...onBase.pins]);
  const added = [...wanted.packages, ...wanted.pins].filter((line) => !trusted.has(line));
  const source = added.find((line) => !isFromIndex(line)) ?? newIndex(wanted, onBase);
  if (source) return { step: unavailable(untrustedSource(source)) };

  // The indexes are base's. The fix may say which of them a new package comes from.
  const sources = onBase.indexes.index.length > 0 ? { ...wanted.indexes.sources, ...onBase.indexes.sources } : {};
  const origins = { options: onBase.options, indexes: { ...onBase.indexes, sources } };
  const forTests = (await runnerOf(project))
    ? await testRequirementsOf(fix.base, directory)
    : { packages: [], extras: [] };
  const adopted = adoptionOf(PYTHON, python.version ?? "");
  const before = await resolutionDate(fix.base, adopted);
  const changed = new Set(onBase.packages.filter((line) => !wanted.packages.includes(line)).map(nameOf));
  const isOld = (line: string): boolean => !added.includes(line);

  const fill = async (entry: string): Promise<Step & { isPartial?: boolean }> => {
    const staging = join(entry, "staging");
    await mkdir(staging);
    if (isPackage) await fix.base.exportTo(staging);
    await rm(join(staging, ".venv"), { recursive: true, force: true });
    const installer = await openInstaller(project, staging, python, origins);
    const own = isPackage
      ? await installOwn(project, staging, installer, onBase.local, [...forTests.extras, ...onBase.extras])
      : undefined;
    // Older code takes it for granted, as every environment used to have it.
    await installer({ packages: ["setuptools<81"], pins: [] });

    const further = [...(own?.packages ?? []), ...forTests.packages].filter((line) => !changed.has(nameOf(line)));
    const packages = [...new Set([...needed.filter(isOld), ...further])];
    const old = await installLeniently(installer, { packages, pins: wanted.pins.filter(isOld), before });
    if (!succeeded(old.step)) return old.step;
    if (isPackage) await keepBuiltFiles(project, staging, join(entry, "built"));
    if (added.length > 0) {
      // Building a source package runs its code, and so does starting Python beside a wheel. So what the fix chose comes
      // last, and only as wheels.
      const step = await installer({
        packages: [...old.packages.filter(isFromIndex), ...wanted.packages.filter((line) => !isOld(line))],
        pins: [...old.pins, ...wanted.pins.filter((line) => !isOld(line))],
        wheelsOnly: true,
      });
      if (!succeeded(step)) return step;
    }
    await rename(join(staging, ".venv"), join(entry, ".venv"));
    await rm(staging, { recursive: true, force: true });
    return { ...withNotes(old.step, own?.notes ?? []), isPartial: old.isPartial };
  };
  const ofBase = isPackage && [fix.base.revision, directory, changesNativeCode(project)];
  const { folder, step } = await cached(project.cacheDir, {
    name: "python",
    key: [needed, wanted.pins, forTests, origins, before, ofBase, python.toolchains, python.version],
    label: INSTALL,
    fill,
  });
  // A package with no requirements can do without being installed.
  if (!succeeded(step)) return { step: needed.length === 0 ? ABSENT : step };
  const built = join(folder, "built");
  return {
    step,
    ...combine(
      { layers: [{ source: join(folder, ".venv"), target: VENV }], env: { PATH: `${VENV}/bin` } },
      existsSync(built) ? { toolchains: [built], env: { [BUILT_FILES]: built } } : {},
    ),
  };
}

/** An index that only the fix names. Installing without it would take its packages' names from another index. */
export function newIndex(wanted: Requirements, onBase: Requirements): string | undefined {
  const indexesIn = ({ options, indexes }: Requirements): string[] => [
    ...options.filter((line) => INDEX_OPTION.test(line)),
    ...indexes.index.map(({ url }) => url),
  ];
  const known = indexesIn(onBase);
  return indexesIn(wanted).find((index) => !known.includes(index));
}

/** The checkout's virtual environment, if it was made for the same requirements and holds them. */
export async function reusableEnvironment(
  project: Project,
  wanted: Requirements,
  needed: string[],
): Promise<Provision | undefined> {
  const onDisk = await requirementsOf(checkoutFiles(project), project.directory);
  if (JSON.stringify(onDisk) !== JSON.stringify(wanted)) return undefined;
  for (const path of [project.directory, ""].flatMap((folder) =>
    [".venv", "venv"].map((name) => inRepository(folder, name)),
  )) {
    const folder = await installedFolder(project, path);
    const python = folder && findProgram("python3", join(folder, "bin"));
    if (!python) continue;
    const installed = await versionsIn(folder);
    const hasVersion = (line: string): boolean => {
      const pinned = /^[^;]*==\s*([\w.!+]+)\s*$/.exec(line)?.[1];
      const version = installed.get(nameOf(line));
      return !pinned || !version || trimZeros(version) === trimZeros(pinned);
    };
    const present = needed.every((line) => line.includes(";") || !isFromIndex(line) || installed.has(nameOf(line)));
    if (present && [...needed, ...wanted.pins].every(hasVersion)) return toolchainOf(python);
  }
  return undefined;
}

async function versionsIn(environment: string): Promise<Map<string, string>> {
  const names = (folder: string): Promise<string[]> => readdir(join(environment, folder)).catch(() => []);
  const entries = await Promise.all((await names("lib")).map((python) => names(`lib/${python}/site-packages`)));
  const matches = entries.flat().map((name) => /^(.+?)-(.+)\.dist-info$/.exec(name));
  return new Map(matches.flatMap((match) => (match ? [[nameOf(match[1] ?? ""), match[2] ?? ""]] : [])));
}

function trimZeros(version: string): string {
  return version.replace(/(\.0)+$/, "");
}
