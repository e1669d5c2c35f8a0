import { copyFileSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { fixtrial } from "../support/cli.ts";
import { ALERTS, exampleRepository, filesIn, patchOf } from "../support/example.ts";
import { makeRepository } from "../support/repository.ts";
import { blocksOf } from "./pages.ts";

const PAGE = "docs/verify.md";
const RECORD = /\S+\/records\/\w+\.json/;

const withAnyMark = (text) => text.replace(/\bft[a-z]{6}\b/g, "MARK");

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
  expect(withAnyMark(results[1].stdout)).toContain(withAnyMark(shown));
  for (const file of ["comment.md", "report.html"])
    expect(readFileSync(join(dir, file), "utf8")).toContain("../manuals");
});

test("the README's application that cannot start gets the verdict that it shows", async () => {
  const app = "examples/cannot-start/app";
  const { dir, stateDir } = makeRepository(filesIn(app));
  const [command, ...shown] = blocksOf("README.md", "console")[0].split("\n");
  const args = command.split(" ").map((word) => (word.startsWith("../") ? resolve(app, word) : word));

  const { code, stdout } = await fixtrial(args.slice(2), { cwd: dir, env: { FIXTRIAL_STATE_DIR: stateDir } });

  expect(withAnyMark(stdout)).toContain(withAnyMark(shown.join("\n")));
  expect(code).toBe(1);
});
