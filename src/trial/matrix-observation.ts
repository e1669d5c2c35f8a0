import { complaintIn } from "../model/causes.ts";
import type { Cell } from "../model/matrix.ts";
import { blankObservation, type Comparison, type OracleGap, type OracleObservation } from "../model/oracle.ts";
import { counted } from "../model/wording.ts";
import type { SandboxRun } from "./matrix-sandbox.ts";

const MOST = { failing: 50, passing: 6 };

type Pair = Record<"base" | "head", Cell>;

/** A policy's cells on both revisions, in the terms of every other oracle. */
export function observationOf(file: string, base: SandboxRun, head: SandboxRun): OracleObservation {
  const blank = { ...blankObservation("matrix"), entry: `the access policy ${file}`, evidence: ["access policy"] };
  if (base.startFailure !== null) {
    const reason = `The service does not start on base: ${complaintIn(base.startFailure)}`;
    return { ...blank, gaps: [{ kind: "broken", reason, next_step: "Give service.start in fixtrial.yml." }] };
  }
  const baseline_exposed = base.cells.some(({ result }) => result === "open");
  if (head.startFailure !== null) return { ...blank, baseline_exposed, load_failure: head.startFailure };

  const pairs = base.cells.map((cell, index): Pair => ({ base: cell, head: head.cells[index] as Cell }));
  const isUse = ({ base: { expected, kind } }: Pair): boolean => expected === "allowed" && kind !== "audit";
  const [uses, refusals] = [pairs.filter(isUse), pairs.filter((pair) => !isUse(pair))];
  const open = pairs.filter(({ head }) => head.result === "open");
  const lost = uses.filter(({ base, head }) => head.result === "lost" && (base.passed || base.result === "open"));
  const kept = uses.filter(({ head }) => head.passed);
  const stopped = pairs.filter(({ base, head }) => base.result === "open" && head.passed);
  const decided = new Set([...open, ...lost]);
  const undecided = pairs.filter((pair) => !pair.head.passed && !decided.has(pair));
  return {
    ...blank,
    baseline_exposed,
    stopped: stopped.slice(0, MOST.passing).map((pair) => comparisonOf(pair, pair.base.reason)),
    open: open.slice(0, MOST.failing).map((pair) => comparisonOf(pair, pair.head.reason)),
    variants: { tried: refusals.length, blocked: refusals.filter(({ head }) => head.passed).length },
    kept: kept.slice(0, MOST.passing).map((pair) => comparisonOf(pair, "The policy allows it.")),
    lost: lost.slice(0, MOST.failing).map((pair) => comparisonOf(pair, pair.head.reason)),
    legitimate: { tried: uses.length, kept: kept.length },
    gaps: [...gapsFor(undecided, file), ...(baseline_exposed || undecided.length > 0 ? [] : [unexposed(file)])],
    notes: head.warnings,
  };
}

function comparisonOf({ base, head }: Pair, detail: string): Comparison {
  const { name, kind, actor, request, object } = head;
  const input = kind === "access" && request.includes(object) ? `${request} as ${actor}` : `${name} (${request})`;
  return { input, base: base.observed, head: head.observed, detail, replay: { cell: name } };
}

function gapsFor(undecided: Pair[], file: string): OracleGap[] {
  const [first] = undecided;
  if (!first) return [];
  const isOld = first.base.result === first.head.result;
  const count = `${counted(undecided.length, "cell")} of the policy did not pass${isOld ? ", as on base" : ""}`;
  return [
    {
      kind: first.head.result === "unproven" ? "broken" : "doubtful",
      reason: `${count}. ${first.head.reason}`,
      next_step: `Run fixtrial matrix ${file} with the same --base and --head, and correct the policy or the code.`,
    },
  ];
}

function unexposed(file: string): OracleGap {
  return {
    kind: "unexposed",
    reason: "Base already meets the access policy.",
    next_step: `Add to ${file} on base the actor, object or entry that the alert is about.`,
  };
}
