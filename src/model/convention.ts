import * as z from "zod";
import { Place } from "./alert.ts";

/** The rule that a fix's helper implies, and how far it is true on head. */
export const AssertedConvention = z.object({
  helper: z.string(),
  /** Such as "user paths go through `safeJoin`". */
  statement: z.string(),
  followed: z.array(Place),
  exceptions: z.array(Place),
  /** False when some code was not read, or some input could not be followed. */
  complete: z.boolean(),
  /** Stands for the helper's code, when the fix writes or changes it. */
  helper_digest: z.string().nullable(),
  /** The helper that the repository has adopted for the same purpose. */
  rival: z.string().nullable(),
});
export type AssertedConvention = z.infer<typeof AssertedConvention>;

export const ConventionAdvice = AssertedConvention.extend({
  /** What the oracle found of the pattern itself. Null when it has no answer. */
  sound: z.boolean().nullable(),
  recommendation: z.enum(["adopt", "adopt_with_follow_up", "do_not_learn"]),
  reason: z.string(),
});
export type ConventionAdvice = z.infer<typeof ConventionAdvice>;
