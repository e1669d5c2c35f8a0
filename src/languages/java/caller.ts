// Reflection knows a class's members, but not which file it is in or what its methods' source says.
import { posix as path } from "node:path";
import { textOf } from "../../ecosystems/files.ts";
import type { CallerSource } from "../../ecosystems/program.ts";
import type { Snapshot } from "../../model/fix.ts";
import { isTestFile } from "../../model/language.ts";
import { isWithin } from "../../model/paths.ts";
import { allOf } from "../../syntax/insertions.ts";
import { kindOf, parse, type SyntaxNode } from "../../syntax/parse.ts";
import { wordsOf } from "../../syntax/tokens.ts";
import { distinct } from "../../weaknesses/grammar/text.ts";
import type { CallerRequest } from "../runtime.ts";
import { packageOf } from "./grammar.ts";

const CLASS = /^(class|enum|record|interface)_declaration$/;
const LIST = "classes.json";

export async function callerFiles(snapshot: Snapshot, request: CallerRequest): Promise<CallerSource> {
  const { files, users, edits, directory } = request;
  const isLibrary = !(await isApplication(snapshot, directory));
  const sources = distinct([...files, ...users]).filter((file) => file.endsWith(".java"));
  const classes: object[] = [];
  for (const file of sources) {
    const text = await textOf(snapshot, file);
    for (const node of (parse(file, text)?.children() ?? []).filter((child) => CLASS.test(kindOf(child)))) {
      const isPublic = node
        .children()
        .some((child) => kindOf(child) === "modifiers" && /\bpublic\b/.test(child.text()));
      classes.push({
        file: path.relative(`/${directory}`, `/${file}`),
        name: [packageOf(text), node.field("name")?.text()].filter(Boolean).join("."),
        public: isLibrary && isPublic && !isTestFile(file),
        words: wordsByMember(node),
      });
    }
  }
  // The caller is built with its own copy of the sensor.
  const own = [...edits].filter(([, text]) => packageOf(text) !== "fixtrial");
  return { files: new Map([...own, [LIST, JSON.stringify(classes)]]), entry: LIST, packages: files, users };
}

/** An application's public methods are for its own use, behind whatever its framework checks first. */
export async function isApplication(snapshot: Snapshot, directory = ""): Promise<boolean> {
  const starters = await snapshot.grep(["void main(", "<packaging>war"]);
  return starters.some(
    (file) => (directory === "" || isWithin(file, directory)) && /\.java$|pom\.xml$/.test(file) && !isTestFile(file),
  );
}

/** A constructor leads to all that its class can do. */
function wordsByMember(node: SyntaxNode): Record<string, string> {
  const words = new Map([[node.field("name")?.text() ?? "", node.text()]]);
  for (const method of allOf(node, "method_declaration")) {
    const name = method.field("name")?.text() ?? "";
    words.set(name, `${words.get(name) ?? ""} ${method.text()}`);
  }
  return Object.fromEntries([...words].map(([name, text]) => [name, [...wordsOf(text)].join(" ")]));
}
