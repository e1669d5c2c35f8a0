import * as z from "zod";
import { Place } from "./alert.ts";

/** A run of lines in one file. */
const Lines = z.object({ file: z.string(), first: z.int(), last: z.int() });
export type Lines = z.infer<typeof Lines>;

/** One input and what each revision did with it. */
export const Comparison = z.object({
  /** As a reviewer would write it: `GET /files?name=../marker`. */
  input: z.string(),
  /** A few words each: `read`, `400`. */
  base: z.string(),
  head: z.string(),
  /** One sentence on what this shows. */
  detail: z.string(),
  /** What it takes to send the input again, in the form of the oracle that made it. */
  replay: z.json(),
  /** The branch of the fix, on head, that let the input through or refused it. */
  decided_at: Lines.optional(),
});
export type Comparison = z.infer<typeof Comparison>;

/** Why an oracle has no answer, or only part of one. */
export const OracleGap = z.object({
  kind: z.enum([
    /** There is no oracle for this weakness or language. */
    "unsupported",
    /** No input arrived at the alert's line. */
    "unreached",
    /** The line was reached, and no input had the effect on base. */
    "unexposed",
    /** No ordinary input succeeded on both revisions. */
    "nothing_kept",
    /** The program did not start, died or stopped answering, so probes went untried. */
    "broken",
    /** An effect or a refusal was seen that a person has to weigh. */
    "doubtful",
    /** Head treats a plausible input otherwise than base. The reason holds the input, and a question for a maintainer. */
    "behaviour_changed",
    /** The budget ran out before this alert. */
    "skipped",
  ]),
  /** How far the search got. */
  reason: z.string(),
  /** The smallest step that would decide it. */
  next_step: z.string(),
});
export type OracleGap = z.infer<typeof OracleGap>;

/** What ran the inputs: the alert's module alone, the project's tests, or the application. `static` runs nothing. */
export const HarnessKind = z.enum(["unit", "test", "service", "static"]);
export type HarnessKind = z.infer<typeof HarnessKind>;

/** Something that bears on the alert, and that no input ran or tried. */
export const LeftOut = z.object({
  kind: z.enum([
    /** A way to the alert's line. */
    "entry",
    /** A place in an input whose value may get to the line. */
    "slot",
    /** A block of base that makes a value for the line. */
    "branch",
    /** A block of the fix, on the way to the line. */
    "changed_block",
    /** A block of the fix that only refuses its input or handles an error. */
    "refusal",
    /** A block of the fix in code that the line's inputs never enter. */
    "other_code",
    /** The unlikelier probes, in a slot that got the likeliest. */
    "probes",
    /** Places in which the search did not look for more entries. */
    "search",
    /** Ordinary inputs that were not compared. */
    "ordinary",
  ]),
  what: z.string(),
  lines: Lines.extend({ revision: z.enum(["base", "head"]) }).optional(),
});
export type LeftOut = z.infer<typeof LeftOut>;

/** What the search found, ran and left out. */
export const OracleCoverage = z.object({
  entries: z.int(),
  /** The slots that were probed, and those of them whose value a sensor saw at the line. */
  slots: z.object({ probed: z.int(), seen: z.int() }),
  /** Absent where the fix's language or build does not report blocks. */
  changed_blocks: z.object({ found: z.int(), run: z.int() }).optional(),
  /** The values from the repository's deployment files under which both revisions ran. */
  environment: z.record(z.string(), z.string()),
  left_out: z.array(LeftOut),
});
export type OracleCoverage = z.infer<typeof OracleCoverage>;

export const OracleObservation = z.object({
  /** `search` is the built-in oracle, `permissions` the static scope analysis of workflows, `workflow` their other oracles. */
  method: z.enum(["search", "permissions", "command", "matrix", "workflow"]),
  /** Absent when no input ran. */
  harness: HarnessKind.optional(),
  /** The imports, services and programs that were replaced because they were not there. */
  stand_ins: z.array(z.string()).optional(),
  /** How the line was reached: `GET /files, recorded in the tests`. */
  entry: z.string().nullable(),
  /** The kinds of evidence that were available: `marker files`, `sensor`. */
  evidence: z.array(z.string()),
  /** Inputs that had the effect on base and not on head. A few stand for all. */
  stopped: z.array(Comparison),
  baseline_exposed: z.boolean(),
  /** Confirmed inputs that have the effect on head. */
  open: z.array(Comparison),
  variants: z.object({ tried: z.int(), blocked: z.int() }),
  /** Legitimate inputs that behave alike on both revisions. A few stand for all. */
  kept: z.array(Comparison),
  /** Confirmed legitimate inputs that head refuses or answers wrongly. */
  lost: z.array(Comparison),
  legitimate: z.object({ tried: z.int(), kept: z.int() }),
  /** Output of a head that does not start or load, where base does. */
  load_failure: z.string().nullable(),
  /** Siblings, and new alerts on changed lines, that a probe exposed. */
  confirmed_places: z.array(Place),
  /** Only the built-in search has it, once it has reached the line. */
  coverage: OracleCoverage.optional(),
  gaps: z.array(OracleGap),
  notes: z.array(z.string()),
});
export type OracleObservation = z.infer<typeof OracleObservation>;

/** An observation in which nothing has been seen yet. */
export function blankObservation(method: OracleObservation["method"]): OracleObservation {
  return {
    method,
    entry: null,
    evidence: [],
    stopped: [],
    baseline_exposed: false,
    open: [],
    variants: { tried: 0, blocked: 0 },
    kept: [],
    lost: [],
    legitimate: { tried: 0, kept: 0 },
    load_failure: null,
    confirmed_places: [],
    gaps: [],
    notes: [],
  };
}

/** Whether the oracle tried a workflow, which the project's build and tests say nothing about. */
export function isOfWorkflow(oracle: OracleObservation | null): boolean {
  return oracle?.method === "permissions" || oracle?.method === "workflow";
}
