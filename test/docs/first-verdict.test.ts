import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ALERTS, exampleRepository, patchOf } from "../support/example.ts";
import { blocksOf } from "./pages.ts";

const PAGE = "docs/verify.md";
const RECORD = /\S+\/records\/\w+\.json/;

test("the page's commands, on the example's incomplete fix, give the verdict that it shows", async () => {
  const { dir, git, run } = exampleRepository();
  git("checkout", "--quiet", "-b", "autofix");
  git("apply", patchOf("incomplete"));
  git("commit", "--quiet", "--all", "--message", "Keep manuals inside their folder");
  copyFileSync(ALERTS, join(dir, "codeql.sarif"));

  const lines = blocksOf(PAGE, "sh").flatMap((block) => block.match(/(?<=^fixtrial )[^#\n]+/gm) ?? []);
  const results = [];
  for (const line of lines) {
    const args = line.trim().split(/\s+/);
    const [record] = RECORD.exec(results.at(-1)?.stdout ?? "") ?? [];
    results.push({ command: args[0], ...(await run(args.map((word) => (RECORD.test(word) ? record : word)))) });
  }

  expect(results.map(({ command, code }) => `${command} ${code}`)).toEqual([
    "triage 3",
    "verify 1",
    "verify 1",
    "replay 0",
  ]);
  // What follows the inputs holds dates, hashes and counts.
  const [shown] = blocksOf(PAGE, "text")[0].split("\n\n  Load");
  const withAnyMark = (text) => text.replace(/\bft[a-z]{6}\b/g, "MARK");
  expect(withAnyMark(results[1].stdout)).toContain(withAnyMark(shown));
  for (const file of ["comment.md", "report.html"])
    expect(readFileSync(join(dir, file), "utf8")).toContain("../manuals");
});
