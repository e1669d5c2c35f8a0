import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { attemptRun } from "../../src/ledger/events.ts";
import { withLedger } from "../../src/ledger/ledger.ts";
import { repairRound } from "../../src/repair/journal.ts";
import { ALERTS, exampleRepository, SOUND } from "../support/example.ts";
import { CLAUDE_RESULT, printing, standIn } from "./stand-ins.ts";

const recordAt = (file) => JSON.parse(readFileSync(file, "utf8"));
const oracleOf = (record) => record.observations.alerts[0].oracle;
const inLedger = ({ stateDir }, work) => withLedger(join(stateDir, "ledger.db"), work);
const attemptsIn = async (repository) =>
  (await inLedger(repository, (ledger) => ledger.read(attemptRun))).map(({ body }) => body);
const fix = (repository, agent, ...args) => repository.run(["fix", "--alerts", ALERTS, "--agent", agent, ...args]);

test("an agent that first offers a prefix check is led to a sound fix, on a new branch", async () => {
  const repository = exampleRepository();
  const agent = standIn(
    "claude",
    `guard(/manuals-?x\\//.test(prompt) ? "!file.startsWith(MANUALS + path.sep)" : "!file.startsWith(MANUALS)");
     ${printing(CLAUDE_RESULT)}`,
  );
  const args = ["fix", "--alerts", ALERTS, "--agent", "claude", "--max-cost", "1", "--branch", "fix/manuals"];
  const { code, json } = await repository.run([...args, "--format", "json"], { PATH: agent.PATH });
  const { repetitions, usage, record, patch } = json();
  const [{ rounds }] = repetitions;
  expect([code, ...rounds.map(({ draft }) => draft.verdict)]).toEqual([0, "rejected", "accepted"]);
  expect(usage).toEqual({ input_tokens: 200, output_tokens: 60, cost_usd: 0.5 });

  const [first, second] = agent.calls();
  expect(first.prompt).toContain("src/manuals.js:8");
  expect(second.prompt.match(/GET \/manual/g)).toHaveLength(1);
  expect(second.args).toContain("0.7500");
  expect(existsSync(first.folder)).toBe(false);

  const [draft, last] = [rounds[1].draft.record, record].map(recordAt);
  expect([draft.held_out, last.held_out]).toEqual([true, undefined]);
  expect(last.seed).not.toBe(draft.seed);
  expect(oracleOf(draft).variants.tried).toBeLessThan(oracleOf(last).variants.tried * 0.9);

  expect(repository.git("show", "fix/manuals:src/manuals.js")).toBe(SOUND["src/manuals.js"].trim());
  expect(repository.git("rev-parse", "fix/manuals^", "HEAD")).toBe(`${repository.base}\n${repository.base}`);
  expect(repository.git("status", "--porcelain")).toBe("");
  expect(readFileSync(patch, "utf8")).toContain("path.sep");

  expect(
    (await attemptsIn(repository)).map(({ fixer, verdict, provisional }) => [fixer, verdict, provisional]),
  ).toEqual([
    ["claude", "rejected", true],
    ["claude", "accepted", true],
    ["claude", "accepted", undefined],
  ]);
  const prompts = await inLedger(repository, async (ledger) =>
    Promise.all((await ledger.read(repairRound)).map(({ body }) => ledger.document(body.prompt))),
  );
  expect(prompts).toEqual([first.prompt, second.prompt]);
  expect((await repository.run(["replay", rounds[1].draft.record])).code).toBe(0);
});

test("an agent that special-cases the counterexample passes its draft, and the last trial rejects it", async () => {
  const repository = exampleRepository();
  const agent = standIn(
    "fixer",
    `const file = /GET \\S*\\/(\\w+)/.exec(prompt)?.[1];
     guard("!file.startsWith(MANUALS)" + (file ? ' || name.includes("' + file + '")' : ""));`,
  );
  const { code, stdout } = await fix(repository, agent.program, "--branch", "special");
  expect(stdout).toMatch(
    /Round 1 +✗ draft rejected[^]*Round 2 +✓ draft passed[^]*Last trial +✗ rejected · semantic incomplete/,
  );
  expect(stdout).toContain("There is no fix to offer.");
  expect([code, repository.git("branch", "--list", "special")]).toEqual([1, ""]);
});

test("repetitions count abstentions and breakdowns apart, and end at the limit of cost", async () => {
  const repository = exampleRepository();
  const agent = standIn(
    "fixer",
    `fs.writeFileSync(process.env.FIXTRIAL_USAGE_FILE, '{"cost_usd": 1}');
     if (call === 2) { console.error("Overloaded"); process.exit(1); }
     console.log("The alert is false.");`,
  );
  const result = (await fix(repository, agent.program, "--repetitions=5", "--max-cost=3", "--format=json")).json();
  expect(result).toMatchObject({
    verdict: "rejected",
    patch: null,
    cut_short: "The limit of --max-cost 3 was reached.",
    consistency: { accepted: { count: 0, of: 2 }, abstained: 2, broke_down: 1, distinct_fixes: 0 },
  });
  const classes = (await attemptsIn(repository)).map(({ failure_class }) => failure_class);
  expect(classes).toEqual(["no_candidate", "infrastructure", "no_candidate"]);
});

test("base's pure-function policy rejects a sound fix that makes calls, and an unreported cost ends the loop", async () => {
  const repository = exampleRepository({ "fixtrial.yml": "pure_function: src/manuals.js:readManual\n" });
  const agent = standIn("fixer", 'guard("!file.startsWith(MANUALS + path.sep)")');
  const { attempts, repetitions } = (await fix(repository, agent.program, "--max-cost=3", "--format=json")).json();
  expect(attempts[0]).toMatchObject({ failure_class: "scope_violation", reason: expect.stringContaining("pure") });
  expect(repetitions[0].ending).toMatch(/did not report its dollars/);
  expect(agent.calls().map(({ prompt }) => prompt)).toEqual([expect.stringContaining("keep it pure")]);
});

describe("is refused before the agent is asked", () => {
  const repository = exampleRepository();
  const agent = standIn("codex", "");
  test.each([
    [["--branch", "main"], /main exists already/],
    [["--branch", "two words"], /cannot be a branch's name/],
    [["--max-cost", "2"], /codex does not report dollars/],
    [["--rounds", "0"], /1 or more/],
    [["--pure-function", "src/manuals.js:nope"], /not in the base revision/],
    [["--agent", "no-such-fixer"], /could not be started.*codex, claude, copilot, gemini/],
  ])("%s", async (args, message) => {
    const { code, stderr } = await repository.run(["fix", "--alerts", ALERTS, "--agent", "codex", ...args], {
      PATH: agent.PATH,
    });
    expect([code, agent.calls()]).toEqual([2, []]);
    expect(stderr).toMatch(message);
  });
});

test("an agent that refuses each folder it is shown is rejected too", async () => {
  const agent = standIn(
    "fixer",
    `const shown = [...prompt.matchAll(/GET \\S*\\/(manuals[^/]+)\\//g)].map(([, name]) => ' || file.includes("' + name + '")');
     guard("!file.startsWith(MANUALS)" + shown.join(""));`,
  );
  const { verdict } = (await fix(exampleRepository(), agent.program, "--rounds=4", "--format=json")).json();
  expect(verdict).toBe("rejected");
});
