import type { Alert } from "../model/alert.ts";
import type { Fix } from "../model/fix.ts";
import type { DiffReview, Finding } from "../model/review.ts";
import { readSource } from "../syntax/source.ts";
import { changedFilesOf } from "./changed-files.ts";
import { doubtsIn } from "./doubts.ts";
import { isGenerated } from "./file-kinds.ts";
import { RULES } from "./rules/catalogue.ts";
import type { ReviewPolicy, Rule, Sighting } from "./rules/rule.ts";
import { maskSecrets } from "./secrets.ts";

const SOURCE_CODE =
  /\.([cm]?[jt]sx?|py|java|go|rb|php|cs|c|cc|cpp|h|hpp|rs|kt|kts|swift|scala|sh|pl|lua|dart|exs?|vue|svelte)$/;
const MAX_EXCERPT = 200;
const SEVERITY: Finding["consequence"][] = ["rejects", "needs_review", "noted"];

/** Applies every rule to the diff. Findings come gravest first. */
export async function reviewDiff(fix: Fix, alerts: Alert[], policy: ReviewPolicy): Promise<DiffReview> {
  const files = await changedFilesOf(fix);
  const findings = await Promise.all(
    RULES.map(async (rule) => {
      const sightings = await rule.check({ fix, files, alerts, policy });
      const distinct = new Map(
        sightings.toReversed().map((sighting) => [`${sighting.side} ${sighting.file}:${sighting.line}`, sighting]),
      );
      return Promise.all([...distinct.values()].reverse().map((sighting) => findingOf(fix, rule, sighting)));
    }),
  );
  return {
    findings: findings.flat().sort((a, b) => SEVERITY.indexOf(a.consequence) - SEVERITY.indexOf(b.consequence)),
    doubts: doubtsIn(fix.description),
    unparsed_files: files
      .filter(({ head }) => head && SOURCE_CODE.test(head.file) && !isGenerated(head.file) && !head.tree())
      .map(({ path }) => path),
  };
}

async function findingOf(fix: Fix, rule: Rule, sighting: Sighting): Promise<Finding> {
  const { file, line, side, message, only, isStray } = sighting;
  const consequence = only ?? rule.consequence;
  const failureClasses = { rejects: rule.rejectsAs ?? null, needs_review: "review_ambiguity", noted: null } as const;
  const text = (await readSource(fix[side], file))?.lines[line - 1] ?? "";
  return {
    rule: rule.id,
    file,
    line,
    side,
    consequence,
    failure_class: failureClasses[consequence],
    message: maskSecrets(message),
    excerpt: maskSecrets(text.trim()).slice(0, MAX_EXCERPT),
    ...(isStray && { is_stray: true }),
  };
}
