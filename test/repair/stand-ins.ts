import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder, writeFiles } from "../support/repository.ts";

/**
 * A program of this name that runs `script` in place of a real agent. The script has `fs`, `prompt` (standard input),
 * `call` (from 1), and `guard(condition)`, which makes the example refuse the names that meet the condition.
 */
export function standIn(name: string, script: string) {
  const folder = temporaryFolder();
  const [program, log] = [join(folder, name), join(folder, "calls")];
  writeFiles(folder, {
    calls: "",
    [name]: `#!${process.execPath}
      const fs = require("node:fs");
      const prompt = fs.readFileSync(0, "utf8");
      const call = fs.readFileSync(${JSON.stringify(log)}, "utf8").split("\\n").length;
      const seen = { args: process.argv.slice(2), prompt, folder: process.cwd(), env: Object.keys(process.env) };
      fs.appendFileSync(${JSON.stringify(log)}, JSON.stringify(seen) + "\\n");
      function guard(condition) {
        const text = fs.readFileSync("src/manuals.js", "utf8").replace(/  if .*\\n/, "");
        const line = "  if (" + condition + ') throw new RangeError("outside the manuals");\\n';
        fs.writeFileSync("src/manuals.js", text.replace("  return readFile", (rest) => line + rest));
      }
      ${script}`,
  });
  chmodSync(program, 0o755);
  const calls = () =>
    readFileSync(log, "utf8")
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  return { program, calls, PATH: `${folder}:${process.env.PATH}` };
}

/** A script that prints these as JSON lines. */
export function printing(...documents: object[]) {
  return `console.log(${JSON.stringify(documents.map((document) => JSON.stringify(document)).join("\n"))});`;
}

export const CLAUDE_RESULT = {
  type: "result",
  subtype: "success",
  is_error: false,
  result: "Added a check.",
  total_cost_usd: 0.25,
  modelUsage: {
    large: { inputTokens: 10, outputTokens: 20, cacheReadInputTokens: 60, cacheCreationInputTokens: 25, costUSD: 0.24 },
    small: { inputTokens: 5, outputTokens: 10, cacheReadInputTokens: 0, cacheCreationInputTokens: 0, costUSD: 0.01 },
  },
};
