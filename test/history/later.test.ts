import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { whatHappenedLater } from "../../src/git/history/later.ts";
import { type Files, makeRepository } from "../support/repository.ts";

const SUBJECT = "Potential fix for code scanning alert no. 7: Uncontrolled data used in path expression";
const app = (body: string, rest = "") => ({ "app.js": `function read(name) {\n${body}\n}\n${rest}` });
const OPEN = "  return readFileSync(join(ROOT, name));";
const FIXED = `  if (name.includes("..")) throw new Error("refused");\n${OPEN}`;
const REWORKED = `  if (escapes(ROOT, name)) throw new Error("refused");\n${OPEN}`;

function fixed(before: Files = app(OPEN), after: Files = app(FIXED)) {
  const repository = makeRepository(before);
  const fix = repository.commit(after, SUBJECT);
  /** Commits as if that many days had passed since the fix. */
  const commitAfter = (days: number, files: Files, message: string) => {
    repository.commit(files, message);
    const date = `${Math.round(Date.now() / 1000 + days * 86_400)} +0000`;
    const env = {
      ...process.env,
      GIT_COMMITTER_DATE: date,
      GIT_COMMITTER_NAME: "T",
      GIT_COMMITTER_EMAIL: "t@example.invalid",
    };
    execFileSync("git", ["commit", "--quiet", "--amend", "--no-edit", "--no-verify", "--no-gpg-sign"], {
      cwd: repository.dir,
      env,
    });
    return repository.git("rev-parse", "HEAD");
  };
  const later = async (commit = fix) =>
    (await whatHappenedLater(await repository.open(), [commit], repository.git("rev-parse", "HEAD"))).get(commit);
  return { ...repository, fix, commitAfter, later };
}

test.each<[string, string | undefined, number, Files, string]>([
  ["the old code put back by hand", "reverted", 40, app(OPEN), "Uploads work again"],
  [
    "a revert of the pull request, a year on",
    "reverted",
    365,
    app(`${OPEN} // again`),
    `Revert "APP-4 ${SUBJECT} (#9)" (#12)`,
  ],
  ["a rework at once", "corrected", 0, app(REWORKED), "Update app.js"],
  ["a later rework that calls itself a fix", "corrected", 10, app(REWORKED), "Fix downloads of a..b"],
  [
    "another go at the same alert",
    "corrected",
    50,
    app(FIXED, "const ROOT = realpath(BASE);"),
    "Resolve CodeQL alert #7",
  ],
  ["a later rework with no such sign", "edited", 10, app(REWORKED), "Share the path check"],
  ["a rename at once", "edited", 0, app(FIXED.replaceAll("name", "file")), "Rename name to file"],
  ["the file's removal", "edited", 0, { "app.js": null, "other.js": "other()" }, "Drop downloads"],
  [
    "reformatting",
    undefined,
    0,
    app(`\tif (name.includes('..')) {\n\t\t// No way up.\n\t\tthrow new Error('refused')\n\t}\n${OPEN}`),
    "Fix it up",
  ],
  ["a fix of another alert in the file", undefined, 0, app(FIXED, "escape(title);"), SUBJECT.replace("7", "70")],
  ["moving the file", undefined, 0, { "app.js": null, "src/app.js": app(FIXED)["app.js"] }, "Fix the layout"],
])("%s: %s", async (_, kind, days, files, message) => {
  const { commitAfter, later } = fixed();
  const commit = commitAfter(days, files, message);
  expect(await later()).toEqual(kind && expect.objectContaining({ kind, commit }));
});

test("git revert outranks an earlier correction, and does not reach an earlier fix of the same name", async () => {
  const { commit, git, later } = fixed();
  const second = commit(app(REWORKED), SUBJECT);
  git("revert", "--no-edit", second);
  expect(await later(second)).toMatchObject({ kind: "reverted", commit: git("rev-parse", "HEAD") });
  expect(await later()).toMatchObject({ kind: "corrected", commit: second });
});

test("work on a branch that never had the fix says nothing of it", async () => {
  const { git, base, commit, later } = fixed();
  git("checkout", "--quiet", "-b", "side", base);
  commit(app(OPEN, "\n\n\nlog();\n"), "Fix alert 7");
  git("checkout", "--quiet", "main");
  git("merge", "--quiet", "--no-edit", "side");
  expect(await later()).toBeUndefined();
});

test("a scope granted afterwards corrects a permissions block, unless a new step calls for it", async () => {
  const ci = (top: string, job = "") => ({ "ci.yml": `on: push\n${top}jobs:\n  ship:\n    steps: []\n${job}` });
  const [READ, WRITE] = ["permissions:\n  contents: read\n", "    permissions:\n      contents: write\n"];
  for (const [added, kind] of [
    [WRITE, "corrected"],
    [`  release:\n${WRITE}    uses: ./release.yml\n`, undefined],
  ]) {
    const { commitAfter, later } = fixed(ci(""), ci(READ));
    commitAfter(11, ci(READ, added), "Nightly");
    expect((await later())?.kind).toBe(kind);
  }
});
