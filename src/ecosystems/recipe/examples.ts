// A project keeps its real settings out of git, and commits examples of them.
import { join, posix } from "node:path";
import { parseEnv } from "node:util";
import { type Step, withNotes } from "../../model/checks.ts";
import type { Snapshot } from "../../model/fix.ts";
import { someOf } from "../../model/wording.ts";
import { WORKSPACE_ROOT } from "../../sandbox/workspace.ts";
import type { Examples } from "../ecosystem.ts";
import { folderOf, parsed, textOf, upwardFrom } from "../files.ts";
import { quote } from "../shell.ts";

const MARK = /[._-](example|sample|template|dist)(?=\.\w+$|$)/;
const SETTINGS = /^\.env|config|setting|secret|credential|local/i;
const COMPOSE = /^(docker-)?compose[\w.-]*\.ya?ml$/;
/** Variables that would change how the machine's tools or the service behave. */
const NOT_THE_PROJECTS = /^(PATH|HOME|HOST|PORT|NODE_\w+|LD_\w+|PYTHON\w+)$/;
const MAX_BYTES = 64 * 1024;

interface Compose {
  services?: Record<string, { environment?: string[] | Record<string, string | number | boolean | null> } | null>;
}

/** The example files in the package and in the folders above it. Always base's: a fix does not choose its settings. */
export async function examplesOf(base: Snapshot, directory: string): Promise<Examples> {
  const all = new Set(await base.files());
  const above = upwardFrom(directory);
  const examples: Examples = { variables: {}, files: {} };
  for (const file of all) {
    const name = posix.basename(file);
    const isAbove = above.includes(folderOf(file));
    if (isAbove && COMPOSE.test(name))
      examples.variables = { ...(await inCompose(await textOf(base, file))), ...examples.variables };
    if (!MARK.test(name) || !SETTINGS.test(name) || !(isAbove || file.startsWith(directory && `${directory}/`)))
      continue;
    const [real, text] = [posix.join(folderOf(file), name.replace(MARK, "")), await textOf(base, file)];
    if (all.has(real) || text.length > MAX_BYTES || text.includes("\0")) continue;
    examples.files[real] = file;
    if (isAbove && name.startsWith(".env")) Object.assign(examples.variables, parseEnv(text));
  }
  const variables = Object.entries(examples.variables).filter(
    ([name]) => /^[A-Za-z_]\w*$/.test(name) && !NOT_THE_PROJECTS.test(name),
  );
  return { ...examples, variables: Object.fromEntries(variables.map(([name, value]) => [name, value || "example"])) };
}

async function inCompose(text: string): Promise<Record<string, string>> {
  const services = Object.values(parsed<Compose>(text, (await import("yaml")).parse)?.services ?? {});
  const lines = services.flatMap((service) => {
    const given = service?.environment ?? [];
    return Array.isArray(given) ? given : Object.entries(given).map(([name, value]) => `${name}=${value ?? ""}`);
  });
  // `${NAME:-value}` has a default, and the caller's own variables are never read.
  return parseEnv(lines.join("\n").replace(/\$\{\w+(?::?-([^}]*))?[^}]*\}/g, "$1")) as Record<string, string>;
}

/** Scripts that copy each example to its real name, unless something has made that file. */
export function copying(files: Examples["files"]): string[] {
  const path = (file: string): string => quote(join(WORKSPACE_ROOT, file));
  return Object.entries(files).map(
    ([real, example]) => `[ -e ${path(real)} ] || cp ${path(example)} ${path(real)} || true`,
  );
}

/** What a step may be given for a second try. */
export interface Supply {
  env: Record<string, string>;
  scripts: string[];
}

/**
 * Runs a step, and once more with the examples if its failure names one of them. They are not given at first, because an
 * example's made-up value can break what works without it.
 */
export async function supplying<Result extends Step & { cases?: { message: string }[] }>(
  { variables, files }: Examples,
  given: Record<string, string>,
  run: (supply: Supply) => Promise<Result>,
): Promise<Result> {
  const first = await run({ env: {}, scripts: [] });
  if (first.status !== "failed") return first;
  const env = Object.fromEntries(Object.entries(variables).filter(([name]) => !(name in given)));
  const output = [first.detail, ...(first.cases ?? []).map(({ message }) => message)].join("\n");
  const words = new Set(output.split(/[^\w.]+/).map((word) => word.replace(/\.$/, "")));
  const named = [
    // Libraries for settings name a variable in small letters.
    ...Object.keys(env).filter((name) => words.has(name) || (name.includes("_") && words.has(name.toLowerCase()))),
    ...Object.keys(files).filter(
      (file) => words.has(posix.basename(file)) || output.includes(`${posix.parse(file).name}'`),
    ),
  ];
  if (named.length === 0) return first;
  const note = `The project's example files supplied ${someOf(named)}.`;
  return withNotes(await run({ env, scripts: copying(files) }), [note]);
}
