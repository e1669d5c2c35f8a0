import { randomUUID } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { makeStateFolder } from "../git/state-folder.ts";
import { defineEvent, type Entry } from "../ledger/event.ts";
import { attemptRun } from "../ledger/events.ts";
import { withLedger } from "../ledger/ledger.ts";
import { aboutAlert } from "../ledger/trial-entries.ts";
import type { Alert } from "../model/alert.ts";
import { digestOf, sha256 } from "../model/digest.ts";
import { alertClassOf } from "../weaknesses/catalogue.ts";
import type { Reply } from "./agents/agent.ts";
import { Usage } from "./usage.ts";

/** One question to an agent. The prompt and the answer are names among the ledger's documents. */
export const repairRound = defineEvent(
  "repair_round",
  z.object({
    run: z.string(),
    repetition: z.int(),
    round: z.int(),
    fixer: z.string(),
    prompt: z.string(),
    answer: z.string(),
    failure: z.string().optional(),
    usage: Usage,
    seconds: z.number(),
  }),
);

export interface Exchange extends Reply {
  repetition: number;
  round: number;
  prompt: string;
  seconds: number;
}

interface Account {
  /** Undefined when no ledger is kept. */
  ledger: string | undefined;
  repository: string;
  fixer: string;
  tier: string | undefined;
}

/** Keeps what was asked and answered as it happens, so that an interrupted run loses nothing that was paid for. */
export class Journal {
  readonly run = `${new Date().toISOString().slice(0, 10)}-${randomUUID().slice(0, 8)}`;
  readonly folder: string;

  constructor(
    stateDir: string,
    private readonly account: Account,
  ) {
    this.folder = makeStateFolder(stateDir, "repairs", this.run);
  }

  /** Gives the path of the round's patch. */
  async keep({ prompt, answer, ...exchange }: Exchange, patch: Buffer): Promise<string> {
    const stem = join(this.folder, `repetition-${exchange.repetition}-round-${exchange.round}`);
    await writeFile(`${stem}.prompt.md`, prompt);
    await writeFile(`${stem}.answer.md`, answer);
    await writeFile(`${stem}.patch`, patch);
    const body = {
      ...exchange,
      run: this.run,
      fixer: this.account.fixer,
      prompt: sha256(prompt),
      answer: sha256(answer),
    };
    await this.#append([repairRound.entry(body)], [prompt, answer]);
    return `${stem}.patch`;
  }

  /** An agent that broke down before it changed anything did not abstain, and there is nothing to try. */
  keepBreakdown(repetition: number, base: string, alerts: Alert[], reason: string): Promise<void> {
    const { repository, fixer, tier } = this.account;
    const unrun = { applied_cleanly: null, build_passed: null, tests_passed: null, security_oracle_passed: null };
    const entries = alerts.map((alert) =>
      attemptRun.entry({
        attempt_id: digestOf([this.run, repetition, alert.id]).slice(0, 20),
        alert_class: alertClassOf(alert),
        outcome: { generated: false, ...unrun },
        failure_class: "infrastructure",
        verdict: "needs_review",
        base_revision: base,
        ...aboutAlert(alert),
        reason,
        repository,
        fixer,
        tier,
      }),
    );
    return this.#append(entries);
  }

  async #append(entries: Entry[], documents?: string[]): Promise<void> {
    const { ledger } = this.account;
    if (ledger !== undefined) await withLedger(ledger, (opened) => opened.append(entries, documents));
  }
}
