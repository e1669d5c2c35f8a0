import { posix as path } from "node:path";
import { folderOf, upwardFrom } from "../../ecosystems/files.ts";
import type { Program } from "../../ecosystems/program.ts";
import { shell } from "../../ecosystems/shell.ts";
import type { Snapshot } from "../../model/fix.ts";
import { kindOf, parse, type SyntaxNode } from "../../syntax/parse.ts";
import { instrumentGo, parameterNames, SENSOR } from "./instrument.ts";
import type { Runtime } from "../runtime.ts";
import { sensorSources } from "../sensor-sources.ts";
import { sensorless } from "../sensorless.ts";

/** Go leaves a folder with an underscore out of `./...`, and still imports it. */
const HOME = "_fixtrial";
/** A test file sees what its package does not export. Its name makes its `init` the last to run. */
const CALLER_FILE = "zz_fixtrial_test.go";
/** Holds the folder of the package that is to be called. */
const PACKAGE_FILE = `${HOME}/package`;
const PACKAGE_CLAUSE = /^package\s+(\w+)/m;

export const go: Runtime = {
  ...sensorless,
  evidence: ["instrumented line"],
  instrument: instrumentGo,
  link,
  callerFiles,
  convertsArguments: true,
  callerCommands: () => [
    { argv: shell(`folder=$(cat ${PACKAGE_FILE}) && cd "$folder" && exec go test -vet=off -v`), env: {} },
  ],
};

async function moduleOf(file: string, snapshot: Snapshot): Promise<{ folder: string; text: string; name: string }> {
  for (const folder of upwardFrom(folderOf(file))) {
    const text = await snapshot.read(path.join(folder, "go.mod"));
    if (text) return { folder, text, name: /^\s*module\s+"?([^\s"]+)/m.exec(text)?.[1] ?? "" };
  }
  return { folder: "", text: "", name: "" };
}

async function link(file: string, text: string, base: Snapshot): Promise<[string, string][]> {
  const module = await moduleOf(file, base);
  const imported = `$&; import ${SENSOR} "${module.name}/${HOME}/sensor"`;
  // The sensor hands values back through a generic function.
  const withGenerics = `${module.text.replace(/^go 1\.(\d|1[0-7])\b.*/m, "")}\ngo 1.18\n`;
  const isOld = !/^go 1\.(1[89]|[2-9]\d)/m.test(module.text);
  return [
    [file, text.includes(`${SENSOR}.`) ? text.replace(PACKAGE_CLAUSE, imported) : text],
    ...(isOld ? [[path.join(module.folder, "go.mod"), withGenerics] as [string, string]] : []),
    ...(await sensorSources("go/sensor", path.join(module.folder, HOME, "sensor"))),
  ];
}

/** Go cannot look a function up by its name, so each revision gets a list of those in the alert's package. */
async function callerFiles({ snapshot, directory }: Program, alertFile: string): Promise<[string, string][]> {
  const module = await moduleOf(alertFile, snapshot);
  const folder = folderOf(alertFile);
  const name = PACKAGE_CLAUSE.exec((await snapshot.read(alertFile)) ?? "")?.[1];
  if (!name) return [];
  const isImportable = name !== "main" && !/(^|\/)internal(\/|$)/.test(folder);
  const entries: string[] = [];
  for (const file of (await snapshot.files()).filter((other) => folderOf(other) === folder)) {
    const text = (file.endsWith(".go") && (await snapshot.read(file))) || "";
    const mayBeLeftOut = /_(test|windows|darwin|\w+bsd|js|arm\w*|386)\.go$/.test(file) || /^\/\/go:build/m.test(text);
    if (file !== alertFile && mayBeLeftOut) continue;
    entries.push(...(parse(file, text)?.children() ?? []).flatMap((node) => entryFor(node, isImportable)));
  }
  const list = `package ${name}

import fixtrialCaller "${module.name}/${HOME}/caller"

func init() {
	fixtrialCaller.Serve("${path.relative(`/${folder}`, `/${module.folder}`) || "."}", []fixtrialCaller.Function{${entries.join()}})
}
`;
  return [
    [path.join(directory, PACKAGE_FILE), `./${path.relative(`/${directory}`, `/${folder}`)}`],
    [path.join(folder, CALLER_FILE), list],
    ...(await sensorSources("go/caller", path.join(module.folder, HOME, "caller"))),
  ];
}

/** A method is called on the zero value of its type. */
function entryFor(node: SyntaxNode, isImportable: boolean): string[] {
  const name = node.field("name")?.text() ?? "";
  const receiver = node.field("receiver")?.text();
  const isGeneric = node.field("type_parameters") || receiver?.includes("[");
  if (!/^(function|method)_declaration$/.test(kindOf(node)) || /^(init|main|_)$/.test(name) || isGeneric) return [];
  const type = receiver && /(\w+)\W*$/.exec(receiver)?.[1];
  const isPublic = isImportable && /^[A-Z]/.test(name) && /^[A-Z]/.test(type ?? name);
  const parameters = parameterNames(node).map((parameter) => `"${parameter}"`);
  const value = type ? `new(${type}).${name}` : name;
  return [`{Name: "${name}", Value: ${value}, Public: ${isPublic}, Parameters: []string{${parameters.join()}}}`];
}
