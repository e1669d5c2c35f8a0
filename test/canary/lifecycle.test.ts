import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { observe } from "../../src/canary/observe/observe.ts";
import { isEscape } from "../../src/canary/observe/sightings.ts";
import { verify } from "../../src/trial/verify.ts";
import { checkLedger } from "../../src/ledger/check.ts";
import { merge, repairRates } from "../../src/ledger/events.ts";
import { Ledger, withLedger } from "../../src/ledger/ledger.ts";
import { readAttempts } from "../../src/ledger/tracked.ts";
import { recordNamed } from "../../src/ledger/trial-entries.ts";
import { ALERTS, APP, exampleRepository, fileWith, scanOf, SOUND } from "../support/example.ts";
import { ledgerWith, planOf, tried } from "../support/ledger.ts";
import { makeRepository } from "../support/repository.ts";

const MANUALS = "src/manuals.js";
const kindsIn = ({ fixes }) => fixes.flatMap(({ sightings }) => sightings.map(({ kind }) => kind));

test("a verified fix is followed through its merge, until its attack works on the default branch again", async () => {
  const guarded = {
    [MANUALS]: `import { inside } from "./inside.js";\n${SOUND[MANUALS].replace("file.startsWith(MANUALS + path.sep)", "inside(file, MANUALS)")}`,
  };
  const helper = (test) => ({ "src/inside.js": `export const inside = (file, folder) => ${test};\n` });
  const project = exampleRepository(helper('file.startsWith(folder + "/")'));
  project.git("remote", "add", "origin", "https://example.invalid/acme/shelf.git");
  const head = project.branch("fix", guarded);
  const ledger = await Ledger.open(join(project.stateDir, "ledger.db"));
  await ledger.append([repairRates.entry({ rates: { "path-traversal": 0.9 } })]);

  const flags = ["--fixer", "agent", "--pull-request", "12", "--tier", "internal", "--format", "json"];
  const { json } = await project.run(["verify", "--alerts", ALERTS, "--head", "fix", ...flags]);
  expect(json().attempts).toMatchObject([
    { verdict: "accepted", route_reasons: { repair_rate: expect.stringContaining("90%") } },
  ]);
  const [{ attempt }] = await readAttempts(ledger);
  expect(attempt).toMatchObject({
    attempt_id: json().attempts[0].attempt_id,
    repository: "acme/shelf",
    language: "javascript",
  });
  expect(attempt).toMatchObject({
    fixer: "agent",
    pull_request: "12",
    tier: "internal",
    patch_lines: 2,
    head_revision: head,
  });
  expect(attempt.seconds).toBeGreaterThan(0);
  expect(await recordNamed(ledger, attempt.record)).toEqual(JSON.parse(readFileSync(json().record, "utf8")));

  const look = (more = {}) => observe(ledger, { repo: project.dir, stateDir: project.stateDir, ...more });
  expect((await look()).fixes).toEqual([]);
  project.git("merge", "--no-ff", "--quiet", "fix");
  expect(kindsIn(await look({ alerts: scanOf([MANUALS, lineOfSink(guarded)]), replay: false }))).toEqual(["lead"]);
  expect((await look({ alerts: scanOf() })).fixes).toMatchObject([{ newly_merged: false, sightings: [] }]);

  // The fix's own lines stay as they were, so only running the attack can show this.
  project.commit(helper("file !== folder"), "Simplify a helper");
  const after = await look({ alerts: scanOf([MANUALS, lineOfSink(guarded)]) });
  expect(kindsIn(after)).toEqual(["counterexample", "reopened"]);
  expect((await project.run(["ledger", "export"])).json()).toMatchObject({ failure_class: "post_merge_escape" });
  expect(await checkLedger(ledger)).toMatchObject({ intact: true });
});

function lineOfSink(files) {
  return files[MANUALS].split("\n").findIndex((line) => line.includes("return readFile")) + 1;
}

test.each([
  ["reverted", true, (project, head) => project.git("revert", "--no-edit", head)],
  [
    "corrected",
    true,
    (project) => project.commit({ "a.js": "start();\nverify(title);\nread(name);\n" }, "Fix a bypass"),
  ],
  [
    "lead",
    false,
    (project) => project.commit({ "a.js": "start();\ncheck(title);\nread(name);\n" }, "Rename a variable"),
  ],
])("history shows %s, which is an escape: %s", async (kind, escapes, change) => {
  const project = makeRepository({ "a.js": "start();\nread(name);\n" });
  const squashed = project.commit({ "a.js": "start();\ncheck(name);\nread(name);\n" }, "Check the name");
  change(project, squashed);
  const ledger = await ledgerWith(tried("a"), tried("lost"), [
    merge.entry({ attempt_id: "a", commit: squashed.slice(0, 8), automatic: false }),
    merge.entry({ attempt_id: "lost", automatic: false }),
  ]);
  const observed = await observe(ledger, { repo: project.dir, repositoryName: "shop" });
  expect([kindsIn(observed), observed.fixes[0].sightings.some(isEscape), observed.not_found]).toEqual([
    [kind],
    escapes,
    ["lost"],
  ]);
  expect((await readAttempts(ledger)).map(({ escaped }) => escaped)).toEqual([escapes, false]);
});

test("of the pushes to a merged branch, only the last counts as merged", async () => {
  const project = makeRepository({ "a.js": "read(name);\n" });
  const first = project.branch("fix", { "a.js": "check(name);\nread(name);\n" });
  project.git("checkout", "--quiet", "fix");
  const second = project.commit({ "a.js": "checkWell(name);\nread(name);\n" }, "Fix it properly");
  project.git("checkout", "--quiet", "main");
  project.git("merge", "--no-ff", "--quiet", "fix");
  const ledger = await ledgerWith(
    [second, first].map((head_revision) => tried(head_revision, { alert_id: "a", head_revision })),
  );
  const { fixes } = await observe(ledger, { repo: project.dir, repositoryName: "shop" });
  expect(fixes).toMatchObject([{ attempt_id: second, newly_merged: true, sightings: [] }]);
});

test("abstentions are appended, and a rolled-back cohort takes no attempts until a person resumes", async () => {
  const project = exampleRepository();
  const abstain = (...more) =>
    project.run(["verify", "--alerts", ALERTS, "--repository-name", "shop", "--format", "json", ...more]);
  const signed = ["--by", "ana", "--reason", "a token was widened"];
  const file = join(project.stateDir, "ledger.db");
  const [{ alert }] = (await abstain("--no-ledger")).json().attempts;
  expect(existsSync(file)).toBe(false);
  await withLedger(file, (ledger) => ledger.append([planOf([alert.id])]));

  expect((await project.run(["canary", "rollback", ...signed])).stdout).toContain("ledger check --head");
  expect(await abstain()).toMatchObject({ code: 2, stderr: expect.stringContaining("ana rolled the canary back") });
  expect((await project.run(["canary", "status"])).code).toBe(1);
  expect((await project.run(["canary", "resume", "--reason", "fine now"])).code).toBe(2);
  expect((await project.run(["canary", "resume", ...signed])).code).toBe(0);
  expect((await abstain()).code).toBe(1);
  expect((await withLedger(file, readAttempts)).map(({ attempt }) => attempt.failure_class)).toEqual(["no_candidate"]);
});

test("a trial that cannot run is appended as an infrastructure failure", async () => {
  const project = exampleRepository();
  project.branch("fix", SOUND);
  const { code } = await project.run(["verify", "--alerts", ALERTS, "--head", "fix"], {
    TMPDIR: join(fileWith(""), "..", "missing"),
  });
  const attempts = await withLedger(join(project.stateDir, "ledger.db"), readAttempts);
  expect([code, ...attempts.map(({ attempt }) => attempt.failure_class)]).toEqual([2, "infrastructure"]);
});

test("a fix that brings its own ledger does not get to choose its repair rates", async () => {
  const project = makeRepository({
    ...APP,
    ".github/workflows/ci.yml": "on: push\njobs:\n  a:\n    steps:\n      - run: 'true'\n",
  });
  const planted = join(project.stateDir, "planted.db");
  await withLedger(planted, (ledger) => ledger.append([repairRates.entry({ rates: { "workflow-permissions": 1 } })]));
  project.commit({ ".fixtrial/ledger.db": readFileSync(planted) });
  const { record } = await verify({
    repo: project.dir,
    stateDir: join(project.dir, ".fixtrial"),
    base: project.base,
    head: "HEAD",
    alerts: scanOf([".github/workflows/ci.yml", 3, "actions/missing-workflow-permissions"]),
  });
  expect(Object.values(record.policy.repair_rates).map(({ source }) => source)).not.toContain("ledger");
  expect(record.notes).toEqual([expect.stringContaining("neither read nor written")]);
});

test("a ledger that is kept in the working tree is no part of the fix", async () => {
  const project = exampleRepository();
  const ledger = join(project.dir, "attempts.db");
  await withLedger(ledger, (opened) => opened.append(tried("earlier")));
  const { attempts } = await verify({ repo: project.dir, stateDir: project.stateDir, alerts: ALERTS, ledger });
  expect(attempts).toMatchObject([{ failure_class: "no_candidate" }]);
  expect(await withLedger(ledger, readAttempts)).toHaveLength(2);
});
