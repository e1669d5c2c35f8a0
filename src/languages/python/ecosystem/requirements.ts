import { posix } from "node:path";
import type { Snapshot } from "../../../model/fix.ts";
import { inRepository, parsed, textOf, upwardFrom } from "../../../ecosystems/files.ts";
import { type Indexes, indexesOf } from "./indexes.ts";

type Source = Pick<Snapshot, "read">;

/** What a Python project asks for, whichever of pip, uv and Poetry it uses. Reading it runs nothing. */
export interface Requirements {
  /** As pip takes them: `flask>=3`. */
  packages: string[];
  /** The versions that a lockfile or a constraints file holds. */
  pins: string[];
  /** Lines such as `--index-url`. */
  options: string[];
  indexes: Indexes;
  /** Names that stand for a folder or a repository, and must not be looked up in an index. */
  local: string[];
  /** The project's own extras that a requirements file asks for, as in `-e .[full]`. */
  extras: string[];
  /** A declared package that the lockfile lacks. */
  unlocked: string | undefined;
}

type PoetryRange =
  | string
  | {
      version?: string;
      extras?: string[];
      optional?: boolean;
      markers?: string;
      git?: string;
      rev?: string;
      url?: string;
      path?: string;
    };
type PoetryTable = Record<string, PoetryRange | PoetryRange[]>;

interface PyProject {
  project?: { name?: string; dependencies?: string[]; "optional-dependencies"?: Record<string, string[]> };
  "dependency-groups"?: Record<string, unknown[]>;
  tool?: {
    uv?: { "dev-dependencies"?: string[]; sources?: Record<string, { index?: string } | { index?: string }[]> };
    poetry?: {
      dependencies?: PoetryTable;
      "dev-dependencies"?: PoetryTable;
      group?: Record<string, { dependencies?: PoetryTable }>;
    };
  };
}

export const FOR_TESTS = /^(tests?|testing|dev)$/;
/** Without their endings. pip-tools compiles each `.in` file to a `.txt`, which is not always committed. */
const REQUIREMENT_FILES = ["requirements", "requirements/base", "tests/requirements", "test/requirements"].concat(
  ["dev", "test", "tests"].flatMap((use) => [
    `requirements-${use}`,
    `requirements_${use}`,
    `${use}-requirements`,
    `${use}_requirements`,
    `requirements/${use}`,
  ]),
);

export function nameOf(requirement: string): string {
  return (/^[\w.-]*/.exec(requirement)?.[0] ?? "").toLowerCase().replace(/[-_.]+/g, "-");
}

export function extrasIn(requirement: string): string[] {
  return (/\[(.*?)\]/.exec(requirement)?.[1]?.match(/[\w.-]+/g) ?? []).map(nameOf);
}

/** Whether a requirement names a package of the index, and not an address, a file or an option. */
export function isFromIndex(requirement: string): boolean {
  return /^\w[\w.-]*(?: *\[[\w ,.-]*\])?(?:[ (<>=!~][\w .*+!<>=~,()]*)?(?:;[\w .'"<>=!~(),*-]*)?$/.test(requirement);
}

export async function requirementsOf(source: Source, directory: string): Promise<Requirements> {
  const { parse } = await import("smol-toml");
  const text = (name: string): Promise<string> => textOf(source, directory, name);
  const indexes = await indexesOf(source, directory);
  const found: Requirements = {
    packages: [],
    pins: [],
    options: [],
    indexes,
    local: [],
    extras: [],
    unlocked: undefined,
  };
  const seen = new Set<string>();
  for (const stem of REQUIREMENT_FILES) {
    const file = (await text(`${stem}.txt`)) ? `${stem}.txt` : `${stem}.in`;
    await readPipFile(source, inRepository(directory, file), found, found.packages, seen);
  }

  const pyproject = parsed<PyProject>(await text("pyproject.toml"), parse) ?? {};
  const above = await Promise.all(upwardFrom(directory).map((folder) => textOf(source, folder, "pyproject.toml")));
  found.local = above
    .flatMap((each) => Object.entries(parsed<PyProject>(each, parse)?.tool?.uv?.sources ?? {}))
    .filter(([, given]) => ![given].flat().some(({ index }) => index))
    .map(([name]) => nameOf(name));
  const local = new Set([nameOf(pyproject.project?.name ?? ""), ...found.local]);
  const declared = declaredIn(pyproject).filter((requirement) => !local.has(nameOf(requirement)));
  found.packages.push(...declared, ...declaredInSetup(await text("setup.py"), await text("setup.cfg")));
  const pipfile = parsed<Record<string, PoetryTable>>(found.packages.length > 0 ? "" : await text("Pipfile"), parse);
  // A Pipfile with an index of its own is left alone: its names must not be looked up in the public one.
  if ([pipfile?.source ?? []].flat().every(({ url }) => /^https:\/\/pypi\.(python\.)?org\//.test(url as string)))
    found.packages.push(...fromTables([pipfile?.packages, pipfile?.["dev-packages"]]));

  const lockfile = (await text("uv.lock")) || (await text("poetry.lock"));
  const locked = parsed<{ package?: { name: string; version?: string }[] }>(lockfile, parse)?.package ?? [];
  const names = locked.map(({ name }) => nameOf(name));
  // A package that is locked at several versions has one for each Python, and pip can choose.
  const single = locked.filter(
    ({ name, version }) => version && names.indexOf(nameOf(name)) === names.lastIndexOf(nameOf(name)),
  );
  found.pins.push(...single.map(({ name, version }) => `${name}==${version}`));
  found.unlocked = lockfile ? declared.find((requirement) => !names.includes(nameOf(requirement))) : undefined;
  return { ...found, packages: [...new Set(found.packages)] };
}

/** The packages of one requirements file, unless it takes them from an index of its own. */
export async function pipFile(source: Source, directory: string, file: string): Promise<string[]> {
  const [packages, found] = [[], { pins: [], options: [], extras: [] }];
  await readPipFile(source, inRepository(directory, file), found, packages, new Set());
  return found.options.length === 0 ? packages : [];
}

async function readPipFile(
  source: Source,
  file: string,
  found: Pick<Requirements, "pins" | "options" | "extras">,
  into: string[],
  seen: Set<string>,
): Promise<void> {
  if (seen.has(file) || file.startsWith("..")) return;
  seen.add(file);
  for (const raw of (await textOf(source, file)).replace(/\\\r?\n/g, " ").split(/\r\n?|\n/)) {
    const line = raw
      .replace(/(^|\s)#.*/, "")
      .replace(/\s--hash[= ]\S+/g, "")
      .replace(/^\s*(-e|--editable)[ =]/, "")
      .trim();
    const [, kind, included] = /^(-r|--requirement|-c|--constraint)[ =]*(\S+)/.exec(line) ?? [];
    if (included) {
      await readPipFile(
        source,
        inRepository(posix.dirname(file), included),
        found,
        /^-+c/.test(kind ?? "") ? found.pins : into,
        seen,
      );
    } else if (line.startsWith("-")) {
      if (line !== "--require-hashes") found.options.push(line);
    } else if (/^(\.|file:)/.test(line)) {
      // The project's own folders are installed apart.
      found.extras.push(...extrasIn(line));
    } else if (line) {
      into.push(line);
    }
  }
}

function declaredIn({ project, tool, "dependency-groups": groups }: PyProject): string[] {
  const forTests = <T>(table: Record<string, T> = {}): T[] =>
    Object.entries(table)
      .filter(([name]) => FOR_TESTS.test(name))
      .map(([, value]) => value);
  const { poetry, uv } = tool ?? {};
  const tables = [
    poetry?.dependencies,
    poetry?.["dev-dependencies"],
    ...forTests(poetry?.group).map((group) => group.dependencies),
  ];
  return [
    project?.dependencies,
    ...forTests(project?.["optional-dependencies"]),
    ...forTests(groups),
    uv?.["dev-dependencies"],
    fromTables(tables),
  ]
    .flat()
    .filter((requirement) => typeof requirement === "string");
}

function fromTables(tables: (PoetryTable | undefined)[]): string[] {
  return tables.flatMap((table) => Object.entries(table ?? {}).flatMap(([name, range]) => fromPoetry(name, range)));
}

function fromPoetry(name: string, given: PoetryRange | PoetryRange[]): string[] {
  const range = typeof given === "string" ? { version: given } : Array.isArray(given) ? {} : given;
  if (name === "python" || range.optional || range.path) return [];
  const named = name + (range.extras ? `[${range.extras.join(",")}]` : "");
  const address = range.git ? `git+${range.git}${range.rev ? `@${range.rev}` : ""}` : range.url;
  return [
    (address ? `${named} @ ${address}` : named + pipRange(range.version ?? "*")) +
      (range.markers ? ` ; ${range.markers}` : ""),
  ];
}

function pipRange(range: string): string {
  const [, operator, version = ""] = /^([~^]?)(\d[\w.*]*)$/.exec(range.trim()) ?? [];
  if (!version) return /^[<>=!]|^~=/.test(range) && !range.includes("|") ? range : "";
  if (!operator) return `==${version}`;
  const parts = version.split(".").map((part) => Number.parseInt(part, 10));
  const kept = operator === "~" ? Math.min(1, parts.length - 1) : Math.max(0, parts.findIndex(Boolean));
  return `>=${version},<${[...parts.slice(0, kept), (parts[kept] ?? 0) + 1].join(".")}`;
}

/** Literal lists only, since the fix's `setup.py` is never run with the network. */
function declaredInSetup(script: string, settings: string): string[] {
  const lists = [...script.matchAll(/(?:install_requires|tests_require)\s*=\s*[[(]((?:"[^"]*"|'[^']*'|[^\])"'])*)/gi)];
  const quoted = lists.flatMap(([, list = ""]) =>
    [...list.matchAll(/"([^"]+)"|'([^']+)'/g)].map((match) => match[1] ?? match[2] ?? ""),
  );
  const block = /^install_requires\s*=(.*(?:\r?\n[ \t]+.*)*)/m.exec(settings)?.[1] ?? "";
  return [...quoted, ...block.split("\n").map((line) => line.replace(/#.*/, "").trim())].filter(isFromIndex);
}
