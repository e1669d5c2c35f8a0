// Go cannot look a function up by its name, so the packages near a line get lists of theirs, and one program calls them.
import { readFile } from "node:fs/promises";
import { posix as path } from "node:path";
import { folderOf, inRepository } from "../../ecosystems/files.ts";
import type { CallerSource } from "../../ecosystems/program.ts";
import type { Snapshot } from "../../model/fix.ts";
import { firstOfEach } from "../../model/groups.ts";
import { isWithin } from "../../model/paths.ts";
import { packagePath } from "../../process/installation.ts";
import { kindOf, parse, type SyntaxNode } from "../../syntax/parse.ts";
import { wordsOf } from "../../syntax/tokens.ts";
import { distinct } from "../../weaknesses/grammar/text.ts";
import type { CallerRequest } from "../runtime.ts";
import { importedBy } from "./grammar.ts";
import { type Module, moduleOf } from "./ecosystem/module.ts";
import { CALLER, standInsFor } from "./stand-ins.ts";
import { namesIn, ownerOf, PACKAGE_CLAUSE, withImport } from "./syntax.ts";

/** For each file of sensors/go/hosts, the import that it serves. */
const HOSTS = {
  gin: /^github\.com\/gin-gonic\/gin$/,
  echo: /^github\.com\/labstack\/echo(\/v4)?$/,
  fiber: /^github\.com\/gofiber\/fiber\/v2$/,
  chi: /^github\.com\/go-chi\/chi(\/v5)?$/,
  gorilla: /^github\.com\/gorilla\/mux$/,
  gorm: /^gorm\.io\/gorm$/,
};
/** Go runs the `init` functions of a package in the order of its files' names. */
const LAST = "zzz_fixtrial";
/** A pattern, and the name that ends the same line or one call of it: `"/files/{name}", server.download)`. */
const REGISTRATION =
  /(?:\.(GET|POST|PUT|PATCH|DELETE)\()?"((?:[A-Z]+ )?\/[^"\s]*)",[^"\n]*?(\w+)\)+(?:\.Methods\(.*)?\s*$/gim;

export async function callerFiles(snapshot: Snapshot, { files, code, edits }: CallerRequest): Promise<CallerSource> {
  const module = await moduleOf(files[0] ?? "", snapshot);
  const all = (await snapshot.files()).filter((file) => /(?<!_test)\.go$/.test(file));
  const sourcesIn = async (folders: string[]): Promise<[file: string, text: string][]> =>
    Promise.all(
      all
        .filter((file) => folders.includes(folderOf(file)))
        .map(async (file) => [file, edits.get(file) ?? (await snapshot.read(file)) ?? ""]),
    );
  const { entry, called } = await packagesFor(files, module, snapshot);
  const own = await sourcesIn(called);
  const imports = distinct(own.flatMap(([, text]) => importedBy(text)));
  const imported = imports.flatMap((name) =>
    isWithin(name, module.name) ? inRepository(module.folder, name.slice(module.name.length)) : [],
  );
  const neighbours = await sourcesIn(imported.filter((folder) => !called.includes(folder)));
  const routes = await routesIn(snapshot, all, files);

  const written = new Map(edits);
  for (const [file, text] of [...own, ...neighbours]) {
    const root = parse(file, text);
    if (!root) continue;
    const isPublic = !/^package main\b/m.test(text) && !/(^|\/)internal\//.test(file);
    const original = called.includes(folderOf(file)) ? parse(file, (await snapshot.read(file)) ?? "") : undefined;
    const listed = (original?.children() ?? []).flatMap((node) =>
      entryFor(node, path.relative(`/${module.folder}`, `/${file}`), isPublic, routes),
    );
    const added = [
      standInsFor(root),
      ...(listed.length > 0 ? [`func init() { ${CALLER}.Register(${listed.join(",\n")}) }`] : []),
    ].join("\n");
    if (added.trim()) written.set(file, `${withImport(text, CALLER, "fixtrial/caller")}\n${added}\n`);
  }
  const used = [...imports, ...neighbours.flatMap(([, text]) => importedBy(text))];
  for (const [host, pattern] of Object.entries(HOSTS)) {
    const name = used.find((each) => pattern.test(each));
    if (name) written.set(path.join(entry, `fixtrial_${host}.go`), await hostSource(host, name));
  }
  written.set(
    path.join(entry, `${LAST}.go`),
    mainSource(
      called.filter((folder) => folder !== entry),
      module,
      code,
      !called.includes(entry),
    ),
  );
  return { files: written, entry, packages: called };
}

/** The folders whose functions are listed, and that of the program which imports them. One of them may be a program. */
async function packagesFor(
  files: string[],
  module: Module,
  snapshot: Snapshot,
): Promise<{ entry: string; called: string[] }> {
  const inModule: { folder: string; isProgram: boolean }[] = [];
  for (const file of firstOfEach(files, folderOf)) {
    const name = PACKAGE_CLAUSE.exec((await snapshot.read(file)) ?? "")?.[1];
    if (name && (await moduleOf(file, snapshot)).folder === module.folder)
      inModule.push({ folder: folderOf(file), isProgram: name === "main" });
  }
  const entry =
    inModule.find(({ isProgram }) => isProgram)?.folder ?? path.join(inModule[0]?.folder ?? "", "fixtrial-caller");
  const mayImport = (folder: string): boolean =>
    `/${entry}/`.startsWith(`/${folder}/`.replace(/(?<=\/)internal\/(?!.*\binternal\/).*|^(?!.*\/internal\/).*/, ""));
  const called = inModule.filter(({ folder, isProgram }) => folder === entry || (!isProgram && mayImport(folder)));
  return { entry, called: called.map(({ folder }) => folder) };
}

function entryFor(node: SyntaxNode, file: string, isPublic: boolean, routes: Map<string, string>): string[] {
  const [name = "", owner] = [node.field("name")?.text(), ownerOf(node)];
  const isGeneric = node.field("type_parameters") || node.field("receiver")?.text().includes("[");
  if (!/^(function|method)_declaration$/.test(kindOf(node)) || /^(init|_)$/.test(name) || isGeneric) return [];
  const texts = {
    File: file,
    Owner: owner,
    Name: name,
    Words: [...wordsOf(node.text().replace(node.field("receiver")?.text() ?? "", ""))].join(" "),
    Route: routes.get(name) ?? "",
  };
  const parameters = namesIn(node.field("parameters")).map((each) => JSON.stringify(each === "_" ? "" : each));
  const fields = [
    ...Object.entries(texts).map(([key, text]) => `${key}: ${JSON.stringify(text)}`),
    `Value: ${owner && `(*${owner}).`}${name}`,
    `Parameters: []string{${parameters.join()}}`,
    `Public: ${isPublic && /^\p{Lu}/u.test(name)}`,
  ];
  return [`&${CALLER}.Function{${fields.join()}}`];
}

/** The pattern of each handler, by its name. It decides what a handler that is mounted alone can get as a parameter. */
async function routesIn(snapshot: Snapshot, sources: string[], files: string[]): Promise<Map<string, string>> {
  const names = await Promise.all(
    files.map(async (file) => ((await snapshot.read(file)) ?? "").match(/(?<=^func (\(.*?\) )?)\w+/gm) ?? []),
  );
  const users = (await snapshot.grep(names.flat().map((name) => `${name})`))).filter((file) => sources.includes(file));
  const text = (await Promise.all(users.map((file) => snapshot.read(file)))).join("\n");
  return new Map(
    [...text.matchAll(REGISTRATION)].map(([, method, pattern = "", name = ""]) => [
      name,
      method ? `${method.toUpperCase()} ${pattern}` : pattern,
    ]),
  );
}

/** A project may use another major version than the sensor's file names. */
async function hostSource(host: string, imported: string): Promise<string> {
  const text = await readFile(packagePath("dist/sensors/go/hosts", `${host}.go`), "utf8");
  return text
    .replace("go:build ignore", "go:build go1.22")
    .replace("package hosts", "package main")
    .replace(`"${imported.replace(/\/v\d+$/, "")}"`, `"${imported}"`);
}

function mainSource(folders: string[], module: Module, code: string, lacksMain: boolean): string {
  const named = (pattern: RegExp): string => JSON.stringify(distinct(code.match(pattern) ?? []).join(" "));
  return [
    "package main",
    `import ${CALLER} "fixtrial/caller"`,
    ...folders.map(
      (folder) => `import _ "${path.join(module.name, path.relative(`/${module.folder}`, `/${folder}`))}"`,
    ),
    `func init() { ${CALLER}.RegisterNames(${named(/(?<=\.)\w+/g)}, ${named(/(?<=(\[|Get\()")[\w-]+(?="[)\]])/g)}); ${CALLER}.Serve() }`,
    lacksMain ? "func main() {}" : "",
  ].join("\n");
}
