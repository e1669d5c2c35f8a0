import { existsSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { createPathsMatcher, getTsconfig } from "get-tsconfig";
import type { UnitSettings } from "../../../src/model/agent.ts";
import { unsensed } from "../report.ts";

export const settings = JSON.parse(process.env.FIXTRIAL_UNIT ?? "") as UnitSettings;
export const ROOT = resolve(settings.root);

const EXTENSIONS = [".js", ".ts", ".tsx", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".json"];
const BUILD_FOLDER = /\/(dist|build|lib|out)(\/(cjs|esm|src))?\//;
const configurations = new Map<string, string>();

export function packageOf(specifier: string): string {
  return /^(@[^/]+\/)?[^/]+/.exec(specifier)?.[0] ?? specifier;
}

/** The repository's file that an import names: by its path, an alias, or the name of one of the repository's packages. */
export function ownFile(specifier: string, from: string): string | undefined {
  const path = specifier.replace(/\?.*/, "");
  if (/^\.\.?(\/|$)|^\//.test(path)) return fileAt(resolve(dirname(from), path));
  const member = settings.members[packageOf(path)];
  const stems = [
    ...aliasesOf(path, from),
    ...(member === undefined
      ? []
      : ["", "src"].map((folder) => join(ROOT, member, folder, path.slice(packageOf(path).length)))),
    // Bundlers declare these aliases in code, and nearly always alike.
    ...(/^([@~]\/|#|\$lib)/.test(path)
      ? ["src", "", "src/lib"].map((folder) => resolve(folder, path.replace(/^([@~#]|\$lib)\/?/, "")))
      : []),
  ];
  return stems.map(fileAt).find(Boolean);
}

function aliasesOf(specifier: string, from: string): string[] {
  return ["tsconfig.json", "tsconfig.app.json", "jsconfig.json"].flatMap((name) => {
    try {
      const configuration = getTsconfig(dirname(from), name, configurations);
      return (configuration && createPathsMatcher(configuration)?.(specifier)) ?? [];
    } catch {
      // It extends a package that is not installed.
      return [];
    }
  });
}

/** TypeScript is imported by the name that it will have once compiled, and a build's output by that of its source. */
function fileAt(path: string): string | undefined {
  const isFile = (file: string): boolean => existsSync(file) && statSync(file).isFile();
  const spellings = (written: string): string[] => [
    written,
    ...EXTENSIONS.flatMap((end) => [written + end, written.replace(/\.[cm]?jsx?$/, end)]),
  ];
  const inside = (folder: string): string[] =>
    [...entriesOf(folder), "index", "src/index"].map((entry) => join(folder, entry));
  const candidates = [path, ...inside(path)];
  return [...candidates, ...candidates.map((file) => file.replace(BUILD_FOLDER, "/src/"))]
    .flatMap(spellings)
    .find(isFile);
}

/** The files that a package's manifest names as its entry. */
function entriesOf(folder: string): string[] {
  const manifest = join(folder, "package.json");
  if (!existsSync(manifest)) return [];
  const { exports, main, module } = JSON.parse(readFileSync(manifest, "utf8").replace(/^\uFEFF/, ""));
  const exported = JSON.stringify(exports?.["."] ?? exports ?? "").match(/(?<=")[^"]+(?<!\.d)\.[cm]?[jt]s(?=")/g) ?? [];
  return [...exported, main, module].filter((entry) => typeof entry === "string");
}

/** Loads an installed package, also one that offers itself only to `import`. */
export function requirePackage(specifier: string, from: string): unknown {
  const load = createRequire(from);
  try {
    return load(specifier);
  } catch (error) {
    const folder = load.resolve
      .paths(specifier)
      ?.map((modules) => join(modules, specifier))
      .find(existsSync);
    const entry = Object(error).code === "ERR_PACKAGE_PATH_NOT_EXPORTED" && folder && fileAt(`${folder}/`);
    if (!entry) throw error;
    return load(entry);
  }
}

/** One of the project's installed packages. Loading it is none of an input's doing. */
export function installed<Exports>(name: string): Exports {
  return unsensed(() => requirePackage(name, resolve("package.json"))) as Exports;
}

/** The same for a package that the project may lack. */
export function ifInstalled<Exports>(name: string): Exports | undefined {
  try {
    return installed(name);
  } catch {
    return undefined;
  }
}

/** A package's functions, where no types are at hand. */
export type Library = Record<string, (...args: unknown[]) => never>;
