import { dateOf } from "../../git/history/log.ts";
import type { Place } from "../../model/alert.ts";
import { isTestFile, languageOf } from "../../model/language.ts";
import { at, counted } from "../../model/wording.ts";
import { placeOf, type Use } from "../../review/conventions/coverage.ts";
import { codeOf, wordsOf } from "../../syntax/tokens.ts";
import { type Branch, type MemoryOptions, openBranch } from "../branch.ts";
import type { Breach } from "../checks/check.ts";
import { EXEMPTS } from "../facts/clauses.ts";
import type { Fact } from "../facts/fact.ts";
import { isSecurityFact } from "../facts/instructions.ts";
import { lastName } from "../facts/names.ts";
import { readFactsFile, readInstructions } from "../facts/read.ts";
import { type CheckedCitation, checkCitation } from "./citations.ts";
import { ruleOnClauses } from "./clauses.ts";
import { type Confirm, confirmer } from "./confirm.ts";
import { type Finding, unchecked } from "./finding.ts";
import { absenceOf, discreditOf, type Expiry, expiryOf, supportOf } from "./origin.ts";
import { type Probed, probeHelper } from "./probe.ts";
import { GUARD_NAME, helpersOf, type Tie, tieToCode } from "./tie.ts";

export interface AuditOptions extends MemoryOptions {
  /** Copilot's JSON Lines or pasted text. Without it, the revision's instruction files are audited. */
  file?: string;
  /** False to only read the code. */
  oracle?: boolean;
  /** Replaces the configuration's `memory.expiry_days`. */
  expiryDays?: number;
}

export interface AuditedFact extends Finding {
  fact: string;
  /** False when it says nothing that code could bear out. Its status is then `unverifiable`. */
  about_code: boolean;
  source: Place;
  weakness: string | null;
  helpers: string[];
  citations: CheckedCitation[];
  /** The commits that follow it, oldest first. */
  support: { commit: string; date: string; subject: string }[];
  /** Nothing supports it but the commit that created it. */
  self_supported: boolean;
  oracle: Probed | null;
  /** Null for an instruction file, which does not expire, and for a fact that is not tied to code. */
  expiry: Expiry | null;
}

export interface Audit {
  revision: string;
  facts: AuditedFact[];
}

type Ruling = Pick<AuditedFact, "status" | "reason">;

interface Oracles {
  probe: (tie: Tie) => Promise<Probed | null>;
  confirm: Confirm;
}

const NO_CLAIM = unchecked("It makes no claim about code.");
const ONLY_CITED = unchecked("What it cites is there, but no check reads what it says of that.");

/** Tests what agents remember against the whole repository, and not only against the lines that each fact cites. */
export async function auditMemory(options: AuditOptions = {}): Promise<Audit> {
  const branch = await openBranch(options);
  const facts =
    options.file === undefined
      ? (await readInstructions(branch.snapshot)).filter(isSecurityFact)
      : readFactsFile(options.file, branch.repository.root);
  const probed = new Map<string, Probed>();
  const probe: Oracles["probe"] = async (tie) => {
    if (options.oracle === false) return null;
    const key = [tie.convention.weakness.id, ...tie.coverage.followed.map(at)].join();
    probed.set(key, probed.get(key) ?? (await probeHelper(branch, tie)));
    return probed.get(key) ?? null;
  };
  const days = options.expiryDays ?? branch.config.memory.expiry_days;
  const confirm = confirmer(branch, options.oracle !== false);
  const audited: AuditedFact[] = [];
  for (const fact of facts) audited.push(await auditFact(branch, fact, { probe, confirm }, days));
  return { revision: branch.snapshot.revision, facts: audited };
}

async function auditFact(branch: Branch, fact: Fact, { probe, confirm }: Oracles, days: number): Promise<AuditedFact> {
  const named = helpersOf(fact).map(lastName);
  const citations = await Promise.all(fact.citations.map((cited) => checkCitation(branch, cited, named)));
  const tie = tieToCode(
    branch.codebase,
    fact,
    citations.flatMap(({ now }) => now ?? []),
  );
  const isTied = tie !== undefined && tie.coverage.followed.length > 0;
  const settled =
    (isTied ? undefined : await byAbsence(branch, fact, named)) ??
    byCitations(citations) ??
    (await byLedger(branch, tie));
  const oracle = isTied && !settled ? await probe(tie) : null;
  const support = isTied ? await supportOf(branch, tie) : [];
  const finding = tie
    ? {
        ...byCode(fact, tie, oracle),
        followed: tie.coverage.followed.map(placeOf),
        exceptions: await confirm(tie.coverage.exceptions.map((use) => breachAt(use, tie))),
        unclear: tie.coverage.unclear.map(placeOf),
      }
    : await ruleOnClauses(branch, fact, confirm);
  return {
    fact: fact.text,
    ...(finding ?? (citations.length > 0 ? ONLY_CITED : NO_CLAIM)),
    ...settled,
    about_code: Boolean(finding ?? settled) || citations.length > 0,
    source: placeOf(fact.source),
    weakness: tie?.convention.weakness.id ?? null,
    helpers: tie?.convention.guards ?? [],
    citations,
    support: support.map((commit) => ({ commit: commit.hash, date: dateOf(commit), subject: commit.subject })),
    self_supported: support.length === 1,
    oracle,
    expiry: fact.keptIn === "store" ? expiryOf(support, days) : null,
  };
}

async function byAbsence(branch: Branch, fact: Fact, helpers: string[]): Promise<Ruling | undefined> {
  if (!isSecurityFact(fact)) return undefined;
  const isInCode = (name: string): boolean =>
    branch.codebase.sources.some(
      (source) => source.text.includes(name) && wordsOf(source.text).has(name) && wordsOf(codeOf(source)).has(name),
    );
  for (const helper of helpers.filter(
    (name) => (fact.keptIn === "store" || fact.adopted || GUARD_NAME.test(name)) && !isInCode(name),
  )) {
    const absence = await absenceOf(branch, helper);
    if (absence) return { status: absence.merged ? "stale" : "refuted", reason: absence.reason };
    // History may be squashed or shallow. Cited code that lacks the guard still does not bear the fact out.
    if (GUARD_NAME.test(helper) && fact.citations.some(({ file }) => languageOf(file) && !isTestFile(file))) {
      return { status: "stale", reason: `${helper} is neither in the code that it cites nor elsewhere on the branch.` };
    }
  }
  return undefined;
}

function byCitations(citations: CheckedCitation[]): Ruling | undefined {
  const gone = citations.find(({ status }) => status === "gone");
  const place = gone && [gone.file, gone.lines?.join("-")].filter(Boolean).join(":");
  return gone && { status: "stale", reason: `What it cites at ${place} is not on the branch.` };
}

async function byLedger(branch: Branch, tie: Tie | undefined): Promise<Ruling | undefined> {
  for (const helper of tie?.convention.guards ?? []) {
    const reason = await discreditOf(branch, helper);
    if (reason) return { status: "refuted", reason };
  }
  return undefined;
}

function byCode({ text }: Fact, tie: Tie, oracle: Probed | null): Ruling {
  if (oracle?.result === "bypassed") return { status: "refuted", reason: `Its guard has a bypass. ${oracle.detail}` };
  const { followed, exceptions, unclear, complete } = tie.coverage;
  const places = `${followed.length} of ${counted(followed.length + exceptions.length + unclear.length, "place")}`;
  if (exceptions.length > 0 && EXEMPTS.test(text))
    return { status: "unverifiable", reason: `It is true in ${places}, and may exempt the others.` };
  if (exceptions.length > 0) return { status: "partial", reason: `It is true in ${places} that input was traced to.` };
  if (unclear.length > 0 || followed.length === 0 || !complete) {
    return {
      status: "unverifiable",
      reason: `It is true in ${places}, and the input of others could not be followed.`,
    };
  }
  return { status: "holds", reason: `It is true in ${places} that input was traced to.` };
}

function breachAt(use: Use, { convention }: Tie): Breach {
  const [inflow] = use.inflows;
  const [first] = inflow?.guards ?? [];
  const guard = first && (first.names[0] ?? "a check");
  const input = inflow?.origin ?? placeOf(use);
  const detail = `input from ${at(input)}, ${guard ? `through ${guard}` : "unguarded"}`;
  return { ...placeOf(use), detail, input, guard, weakness: convention.weakness };
}
