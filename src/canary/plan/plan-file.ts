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
const paths = z
  .array(z.string().regex(/^[^!]/, "list only what is excluded, with no !"))
  .default([])
  .describe("Safety-critical code, written as in .gitignore. An alert whose flow passes through it is excluded.");

const PlannedRepository = z.strictObject({
  path: z.string().default(".").describe("A clone, from the plan's folder. The commit that is checked out is used."),
  name: name
    .optional()
    .describe("By default, from the origin. If set, also give it to verify and observe as --repository-name."),
  alerts: z.string().describe("A scan of it. It is read once."),
  tier: name.optional().describe("A group of repositories, for the report."),
  owners: z.array(name).optional().describe("By default, from CODEOWNERS."),
  reversible_releases: yesOrNo.describe("Whether a release can be undone. It must be, to be eligible."),
  deploys_candidates: yesOrNo.describe("Whether unmerged fixes are deployed automatically. They must not be."),
  excluded_paths: paths,
});
export type PlannedRepository = z.infer<typeof PlannedRepository>;

export const PlanFile = z.strictObject({
  // Another name starts another canary, so it must not matter how an editor stores an accent.
  name: name.transform((text) => text.normalize()).describe("Change it to start anew with newer scans."),
  percent: amount(100, z.number().min(1, "give at least 1, which means 1%").max(100, "give at most 100")).describe(
    "The part of the eligible alerts that is assigned, from 1 to 100.",
  ),
  window_days: quotable(z.number().positive().max(365))
    .default(DEFAULT_WINDOW_DAYS)
    .describe("How long a merged fix must last."),
  fixer: name.optional().describe("Only attempts with this --fixer count."),
  classes: z.array(name).min(1).optional().describe("Only alerts of these classes are eligible."),
  excluded_paths: paths,
  gates: z
    .strictObject({
      min_completed: quotable(z.int().positive())
        .default(DEFAULT_GATES.min_completed)
        .describe("A class is held while it has fewer trials."),
      min_fix_rate: rate
        .default(DEFAULT_GATES.min_fix_rate)
        .describe("Held until the rate is shown to be above this, and stopped once it is shown to be under."),
      max_escape_rate: rate
        .default(DEFAULT_GATES.max_escape_rate)
        .describe("Held until the rate is shown to be under this, and stopped once it is shown to be above."),
      max_infrastructure_rate: rate
        .default(DEFAULT_GATES.max_infrastructure_rate)
        .describe("Held while more of the attempts broke down."),
      // Filling in its default would change the digest of a frozen plan that lacks it, and so restart that canary.
      max_disagreement_rate: rate
        .optional()
        .describe(
          `The share of reviewed trials in which a person overrode the result. It acts as max_escape_rate does, and is ${DEFAULT_GATES.max_disagreement_rate} when absent.`,
        ),
    })
    .prefault({})
    .describe("What each alert class must pass. Write a rate as 0.7 or 70%."),
  repositories: z.array(PlannedRepository).min(1).describe("Where the alerts come from."),
});
export type PlanFile = z.infer<typeof PlanFile>;

export function readPlanFile(file: string): Promise<PlanFile> {
  return parseYaml(file, readInputText(file, "plan", 1), PlanFile);
}
