import * as z from "zod";
import { Place } from "./alert.ts";
import { AssertedConvention } from "./convention.ts";
import { FAILURE_CLASSES } from "./failure.ts";

export const FixShape = z.enum([
  "sink_removed",
  "source_constrained",
  "sanitizer_inserted",
  "suppressed",
  "flow_untouched",
]);
export type FixShape = z.infer<typeof FixShape>;

/** What a rule saw on one line of the diff. A deleted test exists only on base, so a line needs its side. */
export const Finding = Place.extend({
  rule: z.string(),
  side: z.enum(["base", "head"]),
  consequence: z.enum(["rejects", "needs_review", "noted"]),
  /** The class that the attempt takes from this finding; null when it is only noted. */
  failure_class: z.enum(FAILURE_CLASSES).nullable(),
  message: z.string(),
  /** The line's text, with secrets masked. */
  excerpt: z.string(),
  /** The fix adds this file, and nothing uses it. */
  is_stray: z.literal(true).optional(),
});
export type Finding = z.infer<typeof Finding>;

/** What reading the code says of one alert. */
export const AlertReview = z.object({
  shape: FixShape,
  shape_reason: z.string(),
  /** The function that the fix puts on the flow, when it has one. Alerts that share it are reviewed together. */
  helper: z.string().nullable(),
  /** Sinks of the same weakness that the fix leaves open, by their lines on base. */
  siblings: z.array(Place),
  /** Absent when the fix asserts none, it is written down already, or memory is off. */
  convention: AssertedConvention.optional(),
});
export type AlertReview = z.infer<typeof AlertReview>;

/** What reading the diff says of the whole fix. */
export const DiffReview = z.object({
  findings: z.array(Finding),
  /** Sentences in which the fixer voiced doubt. */
  doubts: z.array(z.string()),
  /** Changed source files that got only the language-neutral rules. */
  unparsed_files: z.array(z.string()),
});
export type DiffReview = z.infer<typeof DiffReview>;
