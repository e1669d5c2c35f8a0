import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { verify } from "../../src/index.ts";
import { makeRepository, temporaryFolder } from "../support/repository.ts";
import { sarifOf } from "../support/sarif.ts";

export interface Flaw {
  rule: string;
  file: string;
  /** Text of the alert's line, which each fix replaces. */
  at: string;
  sound?: string;
  incomplete?: string;
  overcorrected?: string;
  /** What the review asks, where only a person can say that the overcorrected fix goes too far. */
  question?: RegExp;
  /** The overcorrected fix loses an input of the docs, so holding it as changed behaviour is right too. */
  mayBeHeld?: boolean;
}

const EXPECTED = {
  sound: "accepted",
  incomplete: "rejected semantic_incomplete",
  overcorrected: "rejected overcorrection",
};

/** A project of test/fixtures/languages as a repository. One trial fixes all its flaws, so they share a build. */
export function flawedProject(name: string, flaws: Flaw[], options = {}) {
  const folder = fileURLToPath(new URL(`../fixtures/languages/${name}`, import.meta.url));
  const paths = readdirSync(folder, { recursive: true }).filter((file) => statSync(join(folder, file)).isFile());
  const files = Object.fromEntries(paths.map((file) => [file, readFileSync(join(folder, file), "utf8")]));
  const { dir: repo, stateDir, branch } = makeRepository(files);

  /** Gives each flaw its fix of the first kind that it has, and expects that kind's verdict. Gives what the oracle saw. */
  return async (...kinds: (keyof typeof EXPECTED)[]) => {
    const fixed = flaws.flatMap((flaw) => {
      const kind = kinds.find((candidate) => flaw[candidate] !== undefined);
      const question = kind === "overcorrected" ? flaw.question : undefined;
      const expected = `${flaw.rule}: ${question ? "needs_review review_ambiguity" : EXPECTED[kind]}`;
      return kind ? [{ ...flaw, text: flaw[kind], question, expected }] : [];
    });
    const changes = {};
    for (const { file, at, text } of fixed) changes[file] = (changes[file] ?? files[file]).replace(at, () => text);
    const findings = fixed.map(({ rule, file, at }) => {
      return { rule, file, line: files[file].slice(0, files[file].indexOf(at)).split("\n").length };
    });
    const alerts = join(temporaryFolder(), "alerts.sarif");
    writeFileSync(alerts, sarifOf(findings));
    const { record } = await verify({ repo, stateDir, base: "main", head: branch("fix", changes), alerts, ...options });
    const verdicts = record.attempts.map(({ alert, verdict, failure_class, label }) => {
      const isHeld = label === "behaviour_changed" && flaws.find(({ rule }) => rule === alert.rule)?.mayBeHeld;
      return `${alert.rule}: ${isHeld ? EXPECTED.overcorrected : `${verdict} ${failure_class ?? ""}`}`.trim();
    });
    const reasons = record.attempts.map(({ alert, reason }) => `${alert.rule}: ${reason}`).join("\n");
    expect(verdicts.sort(), reasons).toEqual(fixed.map(({ expected }) => expected).sort());
    for (const { rule, question } of fixed.filter((flaw) => flaw.question))
      expect(record.attempts.find(({ alert }) => alert.rule === rule).reason).toMatch(question);
    return record.observations.alerts.map(({ oracle }) => oracle!);
  };
}
