// Git seldom holds what a project generates. What fails to compile on base for want of that is left out of both revisions.
import { posix } from "node:path";
import { folderOf, inRepository, textOf, writeWithin } from "../../../ecosystems/files.ts";
import type { Revision } from "../../../ecosystems/ecosystem.ts";
import { isWithin } from "../../../model/paths.ts";
import { holdsLine } from "../../../syntax/insertions.ts";
import { parse, type SyntaxNode } from "../../../syntax/parse.ts";
import { importedBy } from "../grammar.ts";
import type { Module } from "./module.ts";
import { ownerOf } from "../syntax.ts";

const NO_FILE_TO_EMBED = /^(\S+\.go):\d+:\d+: pattern (?:all:)?(\S+): (?:no matching files|cannot embed)/gm;
const ERROR = /^(\S+\.go):(\d+):\d+: (.*)/gm;

/** Gives an empty package to each import of the module's own that git lacks, so that Go does not look for it online. */
export async function supplyPackages({ snapshot, workspace }: Revision, module: Module): Promise<void> {
  const folders = new Set((await snapshot.files()).filter((file) => file.endsWith(".go")).map(folderOf));
  const importers = (await snapshot.grep([`"${module.name}/`])).filter((file) => file.endsWith(".go"));
  const imports = (await Promise.all(importers.map((file) => textOf(snapshot, file)))).flatMap(importedBy);
  const required = module.text?.match(/\S+(?= v\d)/g)?.filter((name) => isWithin(name, module.name)) ?? [];
  for (const name of new Set(imports.filter((each) => isWithin(each, module.name) && !each.includes("..")))) {
    const folder = inRepository(module.folder, name.slice(module.name.length));
    if (!folders.has(folder) && !required.some((other) => isWithin(name, other)))
      await writeWithin(
        workspace.folder,
        posix.join(folder, "absent.go"),
        `package ${posix.basename(name).replace(/\W/g, "")}\n`,
      );
  }
}

/** Empty files for the patterns that a build found nothing to embed for, as for a front end that is built apart. */
export function filesToEmbed(output: string, module: Module): string[] {
  return [...output.matchAll(NO_FILE_TO_EMBED)]
    .map(([, file = "", pattern = ""]) =>
      inRepository(
        module.folder,
        folderOf(file),
        pattern.replaceAll("*", "absent"),
        /\.\w+$/.test(pattern) ? "" : "index.html",
      ),
    )
    .filter((file) => !file.startsWith(".."));
}

export interface CompileError {
  /** From the repository's root. */
  file: string;
  line: number;
  message: string;
}

export function errorsIn(output: string, module: Module): CompileError[] {
  return [...output.matchAll(ERROR)].map(([, file = "", line, message = ""]) => ({
    // The compiler names the file that it was given in place of the module's own.
    file: /\/caller-\w+\/source\/(.*)/.exec(file)?.[1] ?? inRepository(module.folder, file),
    line: Number(line),
    message,
  }));
}

/** A function's name, which is the same on both revisions. */
export function functionAt({ file, line }: CompileError, text: string): string | undefined {
  const node = parse(file, text)
    ?.children()
    .find((each) => each.field("body") && holdsLine(each, line));
  return node && nameIn(file, node);
}

function nameIn(file: string, node: SyntaxNode): string {
  return `${[ownerOf(node), node.field("name")?.text()].filter(Boolean).join(".")}() in ${file}`;
}

/** The file without the bodies of these functions. */
export function without(names: Set<string>, file: string, text: string): string {
  const bodies = (parse(file, text)?.children() ?? []).flatMap(
    (node) => (names.has(nameIn(file, node)) && node.field("body")) || [],
  );
  return bodies.reduceRight((rest, body) => {
    const { start, end } = body.range();
    return `${rest.slice(0, start.index)}{panic("left out")${body.text().replace(/[^\n]/g, "")}}${rest.slice(end.index)}`;
  }, text);
}

/** An import that nothing uses any more is kept for its side effects. */
export function withBlankImport(text: string, { line, message }: CompileError): string | undefined {
  const path = /^("[^"]+") imported (as \w+ )?and not used/.exec(message)?.[1];
  const lines = text.split("\n");
  const written = lines[line - 1] ?? "";
  const at = path ? written.indexOf(path) : -1;
  return at < 0
    ? undefined
    : lines
        .with(line - 1, `${written.slice(0, at).replace(/(?!import\b)\b\w+ $/, "")}_ ${written.slice(at)}`)
        .join("\n");
}
