// Rules on a fact that is tied to no helper, one clause at a time.
import picomatch from "picomatch";
import type { Place } from "../../model/alert.ts";
import { firstOfEach } from "../../model/groups.ts";
import { at, counted, someOf } from "../../model/wording.ts";
import { placeOf } from "../../review/conventions/coverage.ts";
import type { Branch } from "../branch.ts";
import { CHECKS } from "../checks/catalogue.ts";
import type { Claim, Survey } from "../checks/check.ts";
import { Product } from "../checks/product.ts";
import { clausesOf, EXEMPTS, isProcedure, measuresIn, speaksOfCode, withoutLabel } from "../facts/clauses.ts";
import type { Fact } from "../facts/fact.ts";
import type { Confirm } from "./confirm.ts";
import { type Finding, NO_PLACES, unchecked } from "./finding.ts";
import { ruleOnReferences } from "./references.ts";
import { statedScopeOf } from "./tie.ts";

/** A fact is as good as its worst clause. */
const WORST_FIRST = ["refuted", "stale", "partial", "unverifiable", "holds"];
/** The patterns that read a clause slow down with its length. */
const MAX_LENGTH = 3000;

/** Undefined when no clause makes a claim about code. */
export async function ruleOnClauses(branch: Branch, fact: Fact, confirm: Confirm): Promise<Finding | undefined> {
  if (fact.text.length > MAX_LENGTH) return unchecked(`It has more than ${MAX_LENGTH} characters. Split it.`);
  const [own, whole] = [await Product.of(branch, fact.scope), await Product.of(branch)];
  const topic = `${fact.context}. ${fact.text}`;
  const findings: Finding[] = [];
  const passedOver: string[] = [];
  for (const text of clausesOf(fact)) {
    const found = await ruleOnClause({ text, topic, lead: fact.lead ?? "", branch, own, whole }, fact, confirm);
    findings.push(...found);
    if (found.length === 0 && !isProcedure(text)) passedOver.push(text);
  }
  if (findings.length === 0) return undefined;
  // Words that look like no claim may still narrow or widen the claim beside them.
  if (passedOver.length > 0) findings.push(unread(passedOver));
  const status = WORST_FIRST.find((worst) => findings.some((finding) => finding.status === worst));
  const deciding = findings.filter((finding) => finding.status === status);
  const merged = <T extends Place>(part: (finding: Finding) => T[]): T[] => firstOfEach(findings.flatMap(part), at);
  return (
    deciding[0] && {
      status: deciding[0].status,
      reason: [...new Set(deciding.map(({ reason }) => reason))].join(" "),
      followed: merged(({ followed }) => followed),
      exceptions: merged(({ exceptions }) => exceptions),
      unclear: merged(({ unclear }) => unclear),
    }
  );
}

async function ruleOnClause(claim: Claim, fact: Fact, confirm: Confirm): Promise<Finding[]> {
  const findings: Finding[] = [];
  const said = withoutLabel(claim.text);
  let unanswered = [...measuresIn(said), ...Array.from(said.matchAll(/`([^`]+)`/g), ([, code = ""]) => code)];
  const read = new Set<string>();
  for (const check of isProcedure(claim.text) ? [] : CHECKS) {
    const survey = await check.survey(claim);
    if (!survey || survey.read?.some((code) => read.has(code))) continue;
    for (const code of survey.read ?? []) read.add(code);
    findings.push(await bySurvey(claim, survey, confirm));
    unanswered = unanswered.filter(
      (word) => !check.covers.test(word) && !survey.read?.some((code) => word.includes(code)),
    );
  }
  const named = await ruleOnReferences(claim, fact);
  if (findings.length === 0) {
    if (named && (named.status !== "unverifiable" || !isProcedure(claim.text))) return [named];
    return speaksOfCode(claim.text) ? [unchecked("No check reads this kind of claim.")] : [];
  }
  if (named?.status === "stale") findings.push(named);
  if (unanswered.length > 0) findings.push(unread(unanswered));
  return findings;
}

function unread(words: string[]): Finding {
  return unchecked(`No check reads ${someOf(words.map((word) => `"${word.trim()}"`))}.`);
}

async function bySurvey({ text, topic, own }: Claim, survey: Survey, confirm: Confirm): Promise<Finding> {
  const { followed, breaches, suspects, support, refutation } = survey;
  if (refutation) return { status: "refuted", reason: refutation, ...NO_PLACES };
  // A folder may be where a rule applies, or only where its helper lives. What lies outside it is then in doubt.
  const scope = statedScopeOf(text).filter((glob) => own.files.some((file) => picomatch.isMatch(file, glob)));
  const counts = ({ file }: Place): boolean =>
    !EXEMPTS.test(topic) && (scope.length === 0 || picomatch.isMatch(file, scope));
  const certain = breaches.filter(counts);
  const tried = await confirm([...certain, ...suspects.filter(counts)]);
  const exceptions = tried.filter((place, index) => place.confirmed || index < certain.length);
  const broken = new Set(exceptions.map(at));
  const doubted = [...survey.unclear, ...breaches, ...suspects].filter((place) => !broken.has(at(place)));
  const unclear = firstOfEach(doubted, at).map(placeOf);
  const places = { followed, exceptions, unclear };
  const kept = followed.length > 0 ? ` It is followed in ${counted(followed.length, "place")}.` : "";
  if (exceptions.length > 0)
    return { status: "partial", reason: `It is broken in ${counted(broken.size, "place")}.${kept}`, ...places };
  if (unclear.length === 0 && support) return { status: "holds", reason: support, ...places };
  const doubt =
    unclear.length > 0
      ? `Reading cannot decide ${counted(unclear.length, "place")}.`
      : "Nothing was seen to break it, which does not show that it holds.";
  return { status: "unverifiable", reason: doubt + kept, ...places };
}
