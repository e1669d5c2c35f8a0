import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { triage, verify } from "../../src/index.ts";
import { ALERTS, APP, exampleRepository, fileWith, patchOf, scanOf, SOUND } from "../support/example.ts";
import { alert } from "../support/observations.ts";
import { makeRepository } from "../support/repository.ts";

const example = exampleRepository();
const named = { repo: example.dir, stateDir: example.stateDir, alerts: ALERTS };

test("a sound fix needs review, since reading cannot accept it", async () => {
  const { code, json, stderr } = await example.run([
    "triage",
    "--alerts",
    ALERTS,
    "--patch",
    patchOf("sound"),
    "--format",
    "json",
  ]);
  expect({ code, stderr }).toEqual({ code: 3, stderr: "" });
  expect(json()).toMatchObject({
    verdict: "needs_review",
    record: null,
    attempts: [
      {
        alert_class: "path-traversal",
        base_revision: example.base,
        route: "second_oracle",
        baseline_exposed: null,
        outcome: {
          generated: true,
          applied_cleanly: true,
          build_passed: null,
          tests_passed: null,
          security_oracle_passed: null,
        },
      },
    ],
  });
});

test("it runs no project code, not even the configured scanner", async () => {
  const trace = join(example.stateDir, "ran");
  const touch = `touch ${trace}`;
  const repository = makeRepository({
    ...APP,
    "fixtrial.yml": `scanner: ${touch}\ncommands: {install: ${touch}, build: ${touch}, test: ${touch}}\n`,
  });
  await triage({
    repo: repository.dir,
    stateDir: repository.stateDir,
    alerts: ALERTS,
    patch: patchOf("sound"),
    sandbox: "none",
  });
  expect(existsSync(trace)).toBe(false);
});

test("a commit, a patch and the working tree with one content are one attempt", async () => {
  const repository = exampleRepository();
  const options = { ...named, repo: repository.dir, stateDir: repository.stateDir };
  const byCommit = await triage({ ...options, head: repository.branch("fix", SOUND) });
  const byPatch = await triage({ ...options, patch: patchOf("sound") });
  const another = await triage({ ...options, patch: patchOf("incomplete") });
  repository.write(SOUND);
  const inTree = await triage(options);
  const ids = [byCommit, byPatch, inTree, another].map(({ attempts }) => attempts[0].attempt_id);
  expect(ids.map((id) => id === ids[0])).toEqual([true, true, true, false]);
});

test("a caller may bring its own fix and alerts", async () => {
  const fix = await example.fix({ ...SOUND, ".github/CODEOWNERS": "* @nobody\n" });
  const { attempts } = await triage({
    repository: await example.open(),
    fix,
    alerts: [alert({ file: "src/manuals.js", line: 8 })],
  });
  expect(attempts).toMatchObject([{ verdict: "rejected", failure_class: "scope_violation" }]);
});

test("the fixer's doubt comes first, from a file as people save it", async () => {
  const description = fileWith("\uFEFFAdds a guard.\r\nI am not sure that this covers every case.\r\n");
  const { stdout } = await example.run([
    "triage",
    "--alerts",
    ALERTS,
    "--patch",
    patchOf("sound"),
    "--description-file",
    description,
  ]);
  expect(stdout.split("\n")[0]).toBe('! The fixer voiced doubt: "I am not sure that this covers every case."');
});

test.each([
  ["closed", [], "yes"],
  ["open, one line down", [["src/manuals.js", 9]], "no"],
])("a rescan shows the alert %s, which decides nothing", async (_, places, answer) => {
  const { attempts } = await triage({ ...named, patch: patchOf("sound"), rescan: scanOf(...places) });
  expect(attempts).toMatchObject([{ verdict: "needs_review", answers: { scanner_agrees: { answer } } }]);
});

test("a secret that the fix adds is nowhere in the record", async () => {
  const token = ["ghp", "x7Kq2mN9pL4vB8cR1tY6wE3zA5sD0fG2hJ9u"].join("_");
  const head = example.branch(
    "secret",
    { "src/manuals.js": `${SOUND["src/manuals.js"]}export const token = "${token}";\n` },
    `Use ${token}`,
  );
  const { attempts, record } = await triage({ ...named, head });
  expect(attempts[0].failure_class).toBe("scope_violation");
  expect(JSON.stringify(record)).not.toContain(token.slice(4));
  expect(record.fix).toMatchObject({ patch: expect.stringContaining("export const token"), patch_is_exact: false });
});

describe("a workflow alert", () => {
  const file = ".github/workflows/ci.yml";
  const workflow = (permissions) =>
    `on: push\n${permissions}jobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: actions/checkout@v4\n`;
  const repository = makeRepository({ [file]: workflow("") });

  test.each([
    ["permissions:\n  contents: read\n", "accepted"],
    ["permissions: write-all\n", "rejected"],
  ])("with %j is %s by triage, and by verify without a sandbox", async (block, verdict) => {
    const options = {
      repo: repository.dir,
      stateDir: repository.stateDir,
      alert: [`${file}:3`],
      cwe: [275],
      head: repository.branch("fix", { [file]: workflow(block) }),
    };
    expect((await triage(options)).verdict).toBe(verdict);
    expect((await verify(options)).record).toMatchObject({
      verdict,
      environment: { isolation: null },
      observations: { checks: null },
    });
  });
});

test("the report says which part of a scan was not tried, and when the fix was merged into a newer base", async () => {
  const repository = exampleRepository({ "tools/other.js": "export const other = 1;\n" });
  const head = repository.branch("fix", SOUND);
  repository.commit({ "NEWS.md": "Newer\n" });
  const alerts = scanOf(["src/manuals.js", 8], ["tools/other.js", 1]);
  const { stdout } = await repository.run(["triage", "--alerts", alerts, "--base", "main", "--head", head]);
  expect(stdout).toMatch(/Not tried: 1 other open alert in the scan\.\n.*the trial is of their merge/);
});
