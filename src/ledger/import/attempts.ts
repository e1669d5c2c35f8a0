import { isDeepStrictEqual } from "node:util";
import { Route, Verdict } from "../../model/attempt.ts";
import { InputError } from "../../model/errors.ts";
import { FAILURE_CLASSES, type FailureClass } from "../../model/failure.ts";
import type { Entry } from "../event.ts";
import { decision, escape, type LedgerAttempt, merge, observation } from "../events.ts";
import type { Ledger } from "../ledger.ts";
import { REVIEWER_CLASSES } from "../reviewer-classes.ts";
import { readAttempts, stanceOfWord, type Tracked } from "../tracked.ts";
import { attemptEntries } from "../trial-entries.ts";
import { Cells } from "./cells.ts";
import { type DateOrder, ordersOf } from "./dates.ts";
import { readRows } from "./rows.ts";

const DATE_COLUMNS = ["created_at", "merged_at", "observed_at"];

export interface Imported {
  rows: number;
  /** Attempts that the ledger did not have. */
  added: number;
  /** Attempts that it had, and of which the file tells something later, such as a merge. */
  updated: number;
  unchanged: number;
  /** Words under `human_decision` that count neither as an approval nor as a rejection. */
  neutral_decisions: string[];
}

/** All of the file or none of it. A known attempt may gain later events, but its result cannot be rewritten. */
export async function importAttempts(ledger: Ledger, file: string, dateOrder?: DateOrder): Promise<Imported> {
  const rows = await readRows(file, { items: "attempts", keyColumn: "attempt_id" });
  if (rows.length === 0) throw new InputError(`${file} holds no attempts. Check that it is the right file.`);
  const known = new Map((await readAttempts(ledger)).map((tracked) => [tracked.attempt.attempt_id, tracked]));
  const earlier = new Map<string, { attempt: LedgerAttempt; where: string }>();
  const dateOrders = dateOrder
    ? [dateOrder]
    : ordersOf(rows.flatMap((row) => DATE_COLUMNS.flatMap((name) => new Cells(row).text(name) ?? [])));

  const entries = rows.map((row) => {
    const cells = new Cells(row, dateOrders);
    const attempt = attemptIn(cells);
    const id = attempt.attempt_id;
    const [twin, tracked] = [earlier.get(id), known.get(id)];
    if (twin && !sameResult(twin.attempt, attempt)) {
      throw cells.refuse(`the attempt ${id} has another result at ${twin.where}, so one of them needs its own id`);
    }
    if (tracked && !tracked.events.some(({ type, body }) => type === "attempt" && sameResult(body, attempt))) {
      throw cells.refuse(`the ledger has the attempt ${id} with another result, so this one needs its own id`);
    }
    earlier.set(id, { attempt, where: row.where });
    const first = tracked ? [] : attemptEntries(attempt, { once: id, at: cells.date("created_at") });
    return [...first, ...laterEntries(cells, id, tracked)];
  });

  const fresh = new Set(await ledger.append(entries.flat()));
  const changed = entries.map((own) => own.find((entry) => fresh.has(entry))).filter((entry) => entry !== undefined);
  const added = changed.filter(({ type }) => type === "attempt").length;
  const decisions = new Set(rows.flatMap((row) => decisionIn(new Cells(row)) || []));
  return {
    rows: rows.length,
    added,
    updated: changed.length - added,
    unchanged: rows.length - changed.length,
    neutral_decisions: [...decisions].filter((word) => !stanceOfWord(word)),
  };
}

function decisionIn(cells: Cells): string | undefined {
  return cells.text("human_decision", "outcome_human_decision")?.replace(/^none$/i, "");
}

function attemptIn(cells: Cells): LedgerAttempt {
  const attempt_id = cells.required("attempt_id");
  const alert_class = cells.required("alert_class");
  const stage = (name: string): boolean | null => cells.flag(name, `outcome_${name}`) ?? null;
  // An empty cell is a stage that did not run. A column that is not there is more likely misspelt.
  for (const name of ["tests_passed", "security_oracle_passed"]) {
    if (!cells.has(name, `outcome_${name}`) && !cells.text("failure_class") && stage("generated") !== false) {
      throw cells.refuse(`${name} is missing (leave it empty or null if that stage did not run)`);
    }
  }
  const outcome = {
    generated: cells.present("generated", stage("generated") ?? undefined),
    applied_cleanly: stage("applied_cleanly"),
    build_passed: stage("build_passed"),
    tests_passed: stage("tests_passed"),
    security_oracle_passed: stage("security_oracle_passed"),
  };
  const verdict = cells.choice("verdict", Verdict.options);
  const named = cells.choice("failure_class", FAILURE_CLASSES);
  const secondary = cells.choices("secondary_classes", FAILURE_CLASSES);
  const file = cells.text("alert_file");
  return {
    attempt_id,
    alert_class,
    outcome,
    failure_class: (named === "post_merge_escape" ? undefined : named) ?? classOfStages(outcome),
    secondary_classes: secondary.length > 0 ? secondary : undefined,
    verdict,
    route: cells.choice("route", Route.options),
    reason: cells.text("reason"),
    base_revision: cells.text("base_revision"),
    head_revision: cells.text("head_revision"),
    alert_id: cells.identifier("alert_id"),
    place: cells.text("place") ?? (file && `${file}:${cells.text("alert_line") ?? 1}`),
    repository: cells.text("repository", "repo"),
    tier: cells.text("tier", "repository_tier"),
    language: cells.text("language"),
    fixer: cells.text("fixer"),
    pull_request: cells.identifier("pull_request"),
    fix_id: cells.text("fix_id"),
    patch_lines: cells.number("patch_lines", "whole"),
    seconds: cells.number("seconds", "any"),
    oracle_undecided: cells.flag("oracle_undecided") || undefined,
    provisional: cells.flag("provisional") || undefined,
  };
}

/** For a row that names no class. A failed oracle could be either of two, so it is left unclassed. */
function classOfStages(outcome: LedgerAttempt["outcome"]): FailureClass | null {
  if (!outcome.generated) return "no_candidate";
  if (outcome.applied_cleanly === false) return "apply_failure";
  if (outcome.build_passed === false) return "build_failure";
  return outcome.tests_passed === false ? "regression" : null;
}

function laterEntries(cells: Cells, attempt_id: string, known: Tracked | undefined): Entry[] {
  const word = decisionIn(cells);
  const escaped =
    cells.flag("escaped_to_default_branch") || cells.choice("failure_class", FAILURE_CLASSES) === "post_merge_escape";
  const [mergedAt, observedAt] = [cells.date("merged_at"), cells.date("observed_at")];
  const automatic = cells.flag("automatic_merge") ?? false;
  const merged = cells.flag("merged") || mergedAt !== undefined || automatic || escaped || /^merged$/i.test(word ?? "");
  const commit = cells.text("merge_commit");
  const failure_class = cells.choice("reviewer_failure_class", REVIEWER_CLASSES);
  const once = attempt_id;
  return [
    word &&
      word !== known?.decision?.body.decision &&
      decision.entry({ attempt_id, decision: word, failure_class }, { once: [once, word] }),
    merged &&
      (!known?.merge || (automatic && !known.automatic)) &&
      merge.entry({ attempt_id, commit, automatic }, { once: [once, automatic], at: mergedAt }),
    escaped &&
      !known?.escaped &&
      escape.entry({ attempt_id, kind: "reported", evidence: "An imported row says so." }, { once }),
    observedAt &&
      observedAt !== known?.observedAt &&
      observation.entry({ attempt_id }, { once: [once, observedAt], at: observedAt }),
  ].filter((entry) => typeof entry === "object");
}

function sameResult(a: LedgerAttempt, b: LedgerAttempt): boolean {
  return (
    a.alert_class === b.alert_class && a.failure_class === b.failure_class && isDeepStrictEqual(a.outcome, b.outcome)
  );
}
