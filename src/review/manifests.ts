import * as z from "zod";
import type { Side } from "../git/follow-line.ts";
import type { Source } from "../syntax/source.ts";
import { type ChangedFile, type ChangedLine, firstChangeOf } from "./changed-files.ts";

const Strings = z.record(z.string(), z.string()).catch({});
const PackageJson = z.looseObject({
  scripts: Strings,
  dependencies: Strings,
  devDependencies: Strings,
  optionalDependencies: Strings,
});

/** Undefined for any other file, and for broken JSON, which the install reports. */
export function packageJsonOf(source: Source | undefined): z.infer<typeof PackageJson> | undefined {
  if (!source || !/(^|\/)package\.json$/.test(source.file)) return undefined;
  try {
    return PackageJson.parse(JSON.parse(source.text));
  } catch {
    return undefined;
  }
}

/** The changed line that holds a JSON key. */
export function placeOfKey(file: ChangedFile, key: string, side: Side): Omit<ChangedLine, "text"> {
  return (
    (side === "head" ? file.added : file.removed).find(({ text }) => text.includes(`"${key}"`)) ?? firstChangeOf(file)
  );
}

/** A dependency that the fix adds, or asks for in another version. */
export interface Requirement extends Omit<ChangedLine, "text"> {
  name: string;
  range: string;
  isNew: boolean;
}

const DECLARATIONS: [manifest: RegExp, declaration: RegExp][] = [
  [/(^|\/)requirements[\w./-]*\.(txt|in)$/, /^(?<name>\w[\w.-]*)(\[.*?\])?(?<range>[^#;\\\n]*)/gm],
  [/(^|\/)go\.mod$/, /^(require)?\s+(?<name>[\w-]+\.[\w./~-]+) (?<range>v\S+)/gm],
  [/(^|\/)pom\.xml$/, /<dependency>[\s\S]*?<artifactId>(?<name>[^<]+)<\/artifactId>(\s*<version>(?<range>[^<]+))?/g],
  [/(^|\/)build\.gradle(\.kts)?$/, /["'][\w.-]+:(?<name>[\w.-]+):(?<range>[^"']+)["']/g],
];

function requirementsIn(source: Source | undefined): Map<string, string> {
  if (!source) return new Map();
  const json = packageJsonOf(source);
  if (json)
    return new Map(Object.entries({ ...json.devDependencies, ...json.optionalDependencies, ...json.dependencies }));
  const matches = /(^|\/)(pyproject\.toml|Pipfile)$/.test(source.file)
    ? tomlRequirementsIn(source.text)
    : DECLARATIONS.flatMap(([manifest, pattern]) =>
        manifest.test(source.file) ? [...source.text.matchAll(pattern)] : [],
      );
  return new Map(matches.map(({ groups }) => [groups?.name ?? "", groups?.range?.trim() ?? ""]));
}

function tomlRequirementsIn(text: string): RegExpMatchArray[] {
  const lists = text.match(/^dependencies\s*=\s*\[(?:"[^"]*"|'[^']*'|#.*|[^\]"'#])*/gm) ?? [];
  const tables = text.match(/^\[(tool\.poetry\.[\w.-]*dependencies|(dev-)?packages)\]\n(?:(?!\[).*\n?)*/gm) ?? [];
  return [
    ...lists.flatMap((list) => [...list.matchAll(/[[,\n]\s*["'](?<name>\w[\w.-]*)(\[.*?\])?(?<range>[^"';]*)/g)]),
    ...tables.flatMap((table) => [...table.matchAll(/^(?!python\s*=)(?<name>\w[\w.-]*)\s*=\s*(?<range>.*)/gm)]),
  ];
}

export function changedRequirementsOf(file: ChangedFile): Requirement[] {
  const before = requirementsIn(file.base);
  return [...requirementsIn(file.head)]
    .filter(([name, range]) => before.get(name) !== range)
    .map(([name, range]) => {
      const place = file.added.find(({ text }) => text.match(/[@\w][\w./~-]*/g)?.includes(name)) ?? firstChangeOf(file);
      return { file: place.file, line: place.line, side: place.side, name, range, isNew: !before.has(name) };
    });
}
