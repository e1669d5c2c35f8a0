import { Argument, type Command, InvalidArgumentError, Option } from "commander";
import type { DateOrder } from "../../ledger/import/dates.ts";
import { INCIDENT_KINDS, type IncidentKind } from "../../ledger/incident-kinds.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { REVIEWER_CLASSES, type ReviewerClass } from "../../ledger/reviewer-classes.ts";
import { counted, someOf } from "../../model/wording.ts";
import { ledgerCommand, type LedgerFlags, show, signedBy, usingLedger, words } from "../ledger-options.ts";
import { examples, wholeNumber } from "../options.ts";
import { EXIT } from "../output.ts";

type SignedFlags = LedgerFlags & { by: string; reason: string };
type Later = typeof import("../../ledger/later.ts");

const NAMED = "an attempt's id, or a pull request as it was given to verify";

export function registerLedger(program: Command): void {
  const ledger = program
    .command("ledger")
    .description("keep every attempt and what became of it, append-only")
    .addHelpText("after", examples("fixtrial ledger list"));
  registerReading(ledger);
  registerTransfer(ledger);
  registerLaterEvents(ledger);
}

function registerReading(parent: Command): void {
  ledgerCommand(parent, "list", { does: "list the newest attempts", example: "fixtrial ledger list --limit 50" })
    .option("--limit <count>", "how many", wholeNumber, 20)
    .action(async (flags: LedgerFlags & { limit: number }) => {
      const { newestFirst, readAttempts } = await import("../../ledger/tracked.ts");
      const { drawAttempts } = await import("../../ledger/view.ts");
      const { exported } = await import("../../ledger/export.ts");
      const all = await usingLedger(flags, "read", readAttempts);
      const newest = all.toSorted(newestFirst).slice(0, flags.limit);
      await show(flags, { total: all.length, attempts: newest.map(exported) }, (screen) =>
        drawAttempts(screen, newest, all.length),
      );
    });

  ledgerCommand(parent, "show", {
    does: "show all that happened to an attempt",
    example: "fixtrial ledger show 7f3a09c1",
  })
    .argument("<attempt>", NAMED)
    .action(async (name: string, flags: LedgerFlags) => {
      const { attemptsNamed, readAttempts } = await import("../../ledger/tracked.ts");
      const { drawTimeline } = await import("../../ledger/view.ts");
      const named = attemptsNamed(await usingLedger(flags, "read", readAttempts), name);
      await show(flags, { events: named.flatMap(({ events }) => events) }, (screen) => {
        for (const tracked of named) drawTimeline(screen, tracked);
      });
    });

  ledgerCommand(parent, "check", { does: "find tampering; exits 1 if there is any", example: "fixtrial ledger check" })
    .option("--head <hash>", "the head that an earlier check printed, which the chain must still pass through")
    .action(async (flags: LedgerFlags & { head?: string }) => {
      const { checkLedger } = await import("../../ledger/check.ts");
      const check = await usingLedger(flags, "read", (ledger) => checkLedger(ledger, flags.head));
      const intact = `✓ intact: ${counted(check.events, "event")}${check.head && `, head ${check.head}`}`;
      await show(flags, check, check.intact ? intact : `✗ tampered with: ${check.fault}`);
      if (!check.intact) process.exitCode = EXIT.rejected;
    });
}

function registerTransfer(parent: Command): void {
  ledgerCommand(parent, "import <file>", {
    does: "add attempts from JSON Lines, YAML or CSV: all of them or none, and each only once",
    example: "fixtrial ledger import attempts.csv",
  })
    .addOption(
      new Option("--date-order <order>", "how to read 1/2/2026, when no other date shows it").choices(["mdy", "dmy"]),
    )
    .action(async (file: string, flags: LedgerFlags & { dateOrder?: DateOrder }) => {
      const { importAttempts } = await import("../../ledger/import/attempts.ts");
      const done = await usingLedger(flags, "write", (ledger) => importAttempts(ledger, file, flags.dateOrder));
      const counts = `${done.added} added, ${done.updated} updated, ${done.unchanged} already known`;
      const neutral = someOf(done.neutral_decisions.map((word) => JSON.stringify(word)));
      const warning = neutral && ` A human_decision of ${neutral} counts for nothing. Write approved or rejected.`;
      await show(flags, done, `Read ${counted(done.rows, "attempt")}: ${counts}.${warning}`);
    });

  ledgerCommand(parent, "export", {
    does: "print every attempt as it stands now",
    example: "fixtrial ledger export --format csv > attempts.csv",
    formats: ["jsonl", "csv", "json"],
  }).action(async (flags: LedgerFlags) => {
    const { readAttempts } = await import("../../ledger/tracked.ts");
    const { exported, toCsv } = await import("../../ledger/export.ts");
    const all = await usingLedger(flags, "read", readAttempts);
    if (flags.format === "json") return show(flags, { attempts: all.map(exported) }, "");
    const lines = (): string => all.map((tracked) => `${JSON.stringify(exported(tracked))}\n`).join("");
    process.stdout.write(flags.format === "csv" ? toCsv(all) : lines());
  });
}

function registerLaterEvents(parent: Command): void {
  ledgerCommand(parent, "decide", {
    does: "record a reviewer's decision",
    example: "fixtrial ledger decide 7f3a09c1 rejected --by ana --failure-class overcorrection",
  })
    .argument("<attempt>", NAMED)
    .addArgument(new Argument("<decision>").choices(["approved", "rejected"]))
    .requiredOption("--by <name>", "the reviewer", words)
    .option("--reason <text>", "why")
    .addOption(new Option("--failure-class <class>", "what is wrong with a rejected fix").choices(REVIEWER_CLASSES))
    .action(
      (name: string, decision: "approved" | "rejected", flags: SignedFlags & { failureClass?: ReviewerClass }) => {
        const { by, reason, failureClass: failure_class } = flags;
        return record(flags, "the decision", (later, ledger) =>
          later.recordDecision(ledger, name, { decision, by, reason, failure_class }),
        );
      },
    );

  ledgerCommand(parent, "merge", { does: "record a merge", example: "fixtrial ledger merge 7f3a09c1 --commit 41c9e02" })
    .argument("<attempt>", NAMED)
    .option("--commit <hash>", "the commit on the default branch, which canary observe follows", commitHash)
    .option("--automatic", "no person merged it")
    .option("--by <name>", "who merged it")
    .option("--at <date>", "when, as 2026-03-31 or 2026-03-31T14:00Z (default: now)", pastDate)
    .action((name: string, flags: LedgerFlags & { commit?: string; automatic?: boolean; by?: string; at?: string }) => {
      const { commit, automatic = false, by, at } = flags;
      return record(flags, "the merge", (later, ledger) =>
        later.recordMerge(ledger, name, { commit, automatic, by, at }),
      );
    });

  const escape = ledgerCommand(parent, "escape", {
    does: "record that a merged fix turned out unsound",
    example: 'fixtrial ledger escape 7f3a09c1 --by ana --reason "bypassed with an encoded slash"',
  });
  signedBy(escape.argument("<attempt>", NAMED), "the evidence")
    .option("--withdraw", "record instead that the attempt's earlier escapes were mistaken")
    .action((name: string, { by, reason, withdraw, ...flags }: SignedFlags & { withdraw?: boolean }) =>
      record(flags, withdraw ? "the withdrawal" : "the escape", (later, ledger) =>
        (withdraw ? later.withdrawEscape : later.recordEscape)(ledger, name, { by, reason }),
      ),
    );

  const incident = ledgerCommand(parent, "incident", {
    does: "record an incident, which stops the canary at once",
    example: 'fixtrial ledger incident production_impact --by ana --reason "checkout fails since the deploy"',
  });
  signedBy(incident.addArgument(new Argument("<kind>").choices(INCIDENT_KINDS)), "what happened")
    .option("--attempt <attempt>", NAMED)
    .action(async (kind: IncidentKind, flags: SignedFlags & { attempt?: string }) => {
      const { recordIncident } = await import("../../ledger/later.ts");
      const recorded = await usingLedger(flags, "write", (ledger) => recordIncident(ledger, kind, flags));
      await show(flags, recorded, "Recorded the incident. The canary is stopped: see fixtrial canary rollback.");
    });
}

async function record(
  flags: LedgerFlags,
  what: string,
  work: (later: Later, ledger: Ledger) => Promise<string[]>,
): Promise<void> {
  const later = await import("../../ledger/later.ts");
  // There is no attempt to speak of in a ledger that does not exist, so none is created.
  const attempts = await usingLedger(flags, "read", (ledger) => work(later, ledger));
  await show(flags, { attempts }, `Recorded ${what} for ${someOf(attempts)}.`);
}

function commitHash(text: string): string {
  if (!/^[0-9a-f]{7,64}$/i.test(text)) throw new InvalidArgumentError("Give the commit's hash.");
  return text.toLowerCase();
}

function pastDate(text: string): string {
  const time = /^\d{4}-\d\d-\d\d(T|$)/.test(text) ? Date.parse(text) : Number.NaN;
  if (!(time <= Date.now())) throw new InvalidArgumentError("Give a past date such as 2026-03-31.");
  return new Date(time).toISOString();
}
