// Exits with 1 when the project's own compiler finds a syntax error in the file. Without a compiler it finds none.
const { readFileSync } = require("node:fs");
const { createRequire } = require("node:module");

const file = process.argv[2];
const text = readFileSync(file, "utf8");

function installed(name) {
  try {
    return createRequire(file)(name);
  } catch {
    return undefined;
  }
}

function fault() {
  const typescript = installed("typescript");
  if (typescript?.createSourceFile) {
    const [first] = typescript.createSourceFile(file, text, typescript.ScriptTarget.Latest).parseDiagnostics ?? [];
    return first && typescript.flattenDiagnosticMessageText(first.messageText, " ");
  }
  try {
    installed("esbuild")?.transformSync(text, { loader: /\.[cm]?ts$/.test(file) ? "ts" : "tsx" });
  } catch (error) {
    return error.errors?.[0]?.text;
  }
}

const found = fault();
if (found) console.error(found);
process.exitCode = found ? 1 : 0;
