import { posix as path } from "node:path";
import { folderOf, upwardFrom } from "../../../ecosystems/files.ts";
import type { Snapshot } from "../../../model/fix.ts";
import { grouped } from "../../../model/groups.ts";
import { importedBy } from "../grammar.ts";

export interface Module {
  folder: string;
  name: string;
  /** Its `go.mod`, if it has one. */
  text: string | undefined;
}

/** The module that holds a file. Code from before modules is known by the name under which it imports its own packages. */
export async function moduleOf(file: string, snapshot: Snapshot): Promise<Module> {
  for (const folder of upwardFrom(folderOf(file))) {
    const text = await snapshot.read(path.join(folder, "go.mod"));
    if (text) return { folder, text, name: /^\s*module\s+"?([^\s"]+)/m.exec(text)?.[1] ?? "" };
  }
  const sources = (await snapshot.files()).filter((other) => other.endsWith(".go") && !/(^|\/)vendor\//.test(other));
  const folders = [...new Set(sources.map(folderOf))].filter(Boolean);
  const imports = (
    await Promise.all(sources.map(async (source) => importedBy((await snapshot.read(source)) ?? "")))
  ).flat();
  const names = imports.flatMap((imported) =>
    folders.flatMap((folder) =>
      /^[^/]+\./.test(imported) && imported.endsWith(`/${folder}`) ? imported.slice(0, -folder.length - 1) : [],
    ),
  );
  const [commonest] = grouped(names, (name) => name).sort((a, b) => b.length - a.length);
  return { folder: "", text: undefined, name: commonest?.[0] ?? "project" };
}

/** The sensor hands values back through generic functions, which a file may use whatever its module says if it asks to. */
export function withGenerics(text: string, { text: manifest = "" }: Module): string {
  if (/^go 1\.(1[89]|[2-9]\d)/m.test(manifest) || !text.includes('"fixtrial/')) return text;
  const older = [...text.matchAll(/^\/\/ *\+build (.*?)\s*$/gm)].map(([, terms = ""]) =>
    terms.split(/ +/).join(" || ").replaceAll(",", " && "),
  );
  const constraints = /^\/\/go:build (.*?)\s*$/m.exec(text)?.slice(1) ?? older;
  const all = [...constraints.map((each) => `(${each})`), "go1.21"].join(" && ");
  return `//go:build ${all}\n\n${text.replace(/^\/\/(go:| *\+)build .*/gm, "")}`;
}
