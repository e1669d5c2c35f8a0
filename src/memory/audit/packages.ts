// Prose names a package as it names a product, "Flask-Login" or "Helmet", so only the manifests can tell which words are packages.
import { manifestOf } from "../../ecosystems/package-json.ts";
import type { Snapshot } from "../../model/fix.ts";
import { isGenerated, isManifest } from "../../review/file-kinds.ts";
import { remembered } from "../../syntax/remembered.ts";

/** A name that stands alone, or before a version, at the start of a line or in a list. */
const REQUIREMENT = /(?:^|["'])([A-Za-z][\w.-]*)(?:\[[\w,]*\])?(?=\s*$|\s*[=<>~]=|\s*=\s*["'{][\d^~*<>=v ])/gm;

/** In the spelling of an import, so that `Flask-Login` is `flask_login`. */
export function packageKey(name: string): string {
  return name.toLowerCase().replaceAll("-", "_");
}

const known = new WeakMap<Snapshot, Map<null, Promise<Set<string>>>>();

export function packagesOf(snapshot: Snapshot): Promise<Set<string>> {
  return remembered(known, snapshot, null, () => readPackages(snapshot));
}

async function readPackages(snapshot: Snapshot): Promise<Set<string>> {
  const manifests = (await snapshot.files()).filter((file) => isManifest(file) && !isGenerated(file));
  const names = manifests.map(async (file) => {
    if (!file.endsWith("package.json"))
      return Array.from(((await snapshot.read(file)) ?? "").matchAll(REQUIREMENT), ([, name = ""]) => name);
    const { dependencies, devDependencies } = await manifestOf(snapshot, file.replace(/\/?package\.json$/, ""));
    return Object.keys({ ...dependencies, ...devDependencies });
  });
  return new Set((await Promise.all(names)).flat().map(packageKey));
}
