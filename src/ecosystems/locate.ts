import { posix } from "node:path";
import { ECOSYSTEMS } from "../languages/ecosystems.ts";
import type { Snapshot } from "../model/fix.ts";
import { languageOf } from "../model/language.ts";
import type { Ecosystem } from "./ecosystem.ts";
import { folderOf, upwardFrom } from "./files.ts";
import { ABSENT } from "./steps.ts";

const unknown: Ecosystem = {
  name: "unknown",
  language: null,
  manifest: /(?!)/,
  dependencyFiles: /(?!)/,
  toolchain: async () => ({}),
  install: async () => ({ step: ABSENT }),
  build: async () => [],
  tests: async () => [],
  startCommands: async () => [],
};

/** The package that holds the first affected source file, or else the one nearest to the first affected file. */
export async function locate(
  base: Snapshot,
  affectedFiles: string[],
): Promise<{ ecosystem: Ecosystem; directory: string; hasNoManifest?: boolean }> {
  const files = await base.files();
  const source = affectedFiles.find(languageOf);
  const candidates = ECOSYSTEMS.filter(({ language }) => !source || language === languageOf(source));
  for (const directory of upwardFrom(folderOf(source ?? affectedFiles[0] ?? ""))) {
    const prefix = directory && `${directory}/`;
    const names = files.filter((file) => file === prefix + posix.basename(file)).map((file) => posix.basename(file));
    for (const ecosystem of candidates) {
      const isPackage = names.some((name) => ecosystem.manifest.test(name));
      if (isPackage && (await ecosystem.isPackage?.(base, directory)) !== false) return { ecosystem, directory };
    }
  }
  const scripted = source && candidates.find(({ runsWithoutManifest }) => runsWithoutManifest);
  return { ecosystem: scripted || unknown, directory: "", hasNoManifest: true };
}
