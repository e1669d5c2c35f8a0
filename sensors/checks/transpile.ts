// Exits with 1 when the project's own compiler finds a syntax error in the file. Without a compiler it finds none.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type * as Esbuild from "esbuild";

/** The part of TypeScript's API that reads one file. A release without the JavaScript API has none of it. */
interface Compiler {
  createSourceFile?(file: string, text: string, target: number): { parseDiagnostics?: { messageText: unknown }[] };
  flattenDiagnosticMessageText(message: unknown, separator: string): string;
  ScriptTarget: { Latest: number };
}

const [, , file = ""] = process.argv;
const text = readFileSync(file, "utf8");

function installed<Module>(name: string): Module | undefined {
  try {
    return createRequire(file)(name);
  } catch {
    return undefined;
  }
}

function fault(): string | undefined {
  const typescript = installed<Compiler>("typescript");
  if (typescript?.createSourceFile) {
    const [first] = typescript.createSourceFile(file, text, typescript.ScriptTarget.Latest).parseDiagnostics ?? [];
    return first && typescript.flattenDiagnosticMessageText(first.messageText, " ");
  }
  try {
    installed<typeof Esbuild>("esbuild")?.transformSync(text, { loader: /\.[cm]?ts$/.test(file) ? "ts" : "tsx" });
  } catch (error) {
    return (error as Partial<Esbuild.TransformFailure>).errors?.[0]?.text;
  }
}

const found = fault();
if (found) console.error(found);
process.exitCode = found ? 1 : 0;
