import * as z from "zod";
import { parseYaml } from "../../intake/yaml-file.ts";
import { readInputText } from "../../process/input-file.ts";
import { DEFAULT_GATES, DEFAULT_WINDOW_DAYS } from "../events.ts";

/** A number, or the same with a percent sign. `whole` is what 100% stands for. */
function amount(whole: number, inRange: z.ZodNumber): z.ZodType<number> {
  return z.preprocess((value) => {
    const [, digits, sign] = /^(\d+(?:\.\d+)?) ?(%?)$/.exec(typeof value === "string" ? value : "") ?? [];
    if (digits === undefined) return value;
    return sign ? Number(`${digits}e${Math.log10(whole) - 2}`) : Number(digits);
  }, inRange);
}

function quotable(number: z.ZodType<number>): z.ZodType<number> {
  return z.preprocess((value) => (typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value), number);
}

const BETWEEN = "write a rate between 0 and 1 or with a percent sign, as in 0.7 or 70%";
const rate = amount(1, z.number().gt(0, BETWEEN).lt(1, BETWEEN));
const name = z.preprocess((value) => (typeof value === "number" ? String(value) : value), z.string().trim().min(1));
const yesOrNo = z.preprocess(
  (value) => (typeof value === "string" && /^(yes|no|true|false)$/i.test(value) ? /^[yt]/i.test(value) : value),
  z.boolean(),
);
const paths = z.array(z.string().regex(/^[^!]/, "list only what is excluded, with no !")).default([]);

const PlannedRepository = z.strictObject({
  path: z.string().default("."),
  name: name.optional(),
  alerts: z.string(),
  tier: name.optional(),
  owners: z.array(name).optional(),
  reversible_releases: yesOrNo,
  deploys_candidates: yesOrNo,
  excluded_paths: paths,
});
export type PlannedRepository = z.infer<typeof PlannedRepository>;

export const PlanFile = z.strictObject({
  // Another name starts another canary, so it must not matter how an editor stores an accent.
  name: name.transform((text) => text.normalize()),
  percent: amount(100, z.number().min(1, "give at least 1, which means 1%").max(100, "give at most 100")),
  window_days: quotable(z.number().positive().max(365)).default(DEFAULT_WINDOW_DAYS),
  fixer: name.optional(),
  classes: z.array(name).min(1).optional(),
  excluded_paths: paths,
  gates: z
    .strictObject({
      min_completed: quotable(z.int().positive()).default(DEFAULT_GATES.min_completed),
      min_fix_rate: rate.default(DEFAULT_GATES.min_fix_rate),
      max_escape_rate: rate.default(DEFAULT_GATES.max_escape_rate),
      max_infrastructure_rate: rate.default(DEFAULT_GATES.max_infrastructure_rate),
      // Filling in its default would change the digest of a frozen plan that lacks it, and so restart that canary.
      max_disagreement_rate: rate.optional(),
    })
    .prefault({}),
  repositories: z.array(PlannedRepository).min(1),
});
export type PlanFile = z.infer<typeof PlanFile>;

export function readPlanFile(file: string): Promise<PlanFile> {
  return parseYaml(file, readInputText(file, "plan", 1), PlanFile);
}
