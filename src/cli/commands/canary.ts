import { type Command, Option } from "commander";
import type { ObserveOptions } from "../../canary/observe/observe.ts";
import type { PlanOptions } from "../../canary/plan/freeze.ts";
import { type Dimension, DIMENSIONS } from "../../canary/report/dimensions.ts";
import { connect, showThenWrite, yesOption } from "../github-options.ts";
import { ledgerCommand, type LedgerFlags, show, signedBy, usingLedger } from "../ledger-options.ts";
import { examples, sandboxOption } from "../options.ts";
import { EXIT } from "../output.ts";
import { withProgress } from "../progress.ts";
import { registerCanaryOnGitHub } from "./canary-github.ts";

type SignedFlags = LedgerFlags & { by: string; reason: string };

export function registerCanary(program: Command): void {
  const canary = program
    .command("canary")
    .description("decide on evidence whether to widen autofix")
    .addHelpText("after", examples("fixtrial canary plan canary.yml", "fixtrial canary report"));
  registerPlanning(canary);
  registerCanaryOnGitHub(canary);
  registerReporting(canary);
  registerControl(canary);
}

function registerPlanning(parent: Command): void {
  ledgerCommand(parent, "plan", {
    does: "freeze the cohort, the gates and the window, or raise the percentage; exits 3 if no alert is assigned",
    example: "fixtrial canary plan canary.yml --dry-run",
  })
    .argument("[file]", "the plan", "canary.yml")
    .option("--dry-run", "show the result, and store nothing")
    .addOption(sandboxOption())
    .action(async (file: string, flags: LedgerFlags & PlanOptions) => {
      const { freezePlan } = await import("../../canary/plan/freeze.ts");
      const { drawPlan } = await import("../../canary/plan/view.ts");
      const planned = await usingLedger(flags, flags.dryRun ? "read" : "write", (ledger) =>
        withProgress((progress) => freezePlan(ledger, file, { ...flags, progress })),
      );
      await show(flags, planned, (screen) => drawPlan(screen, planned));
      if (planned.result === "empty") process.exitCode = EXIT.needs_review;
    });

  ledgerCommand(parent, "observe", {
    does: "find what became of merged fixes, and replay their attacks on the default branch; exits 1 on an escape",
    example: "fixtrial canary observe --alerts main.sarif",
  })
    .option("--rev <rev>", "the revision to look at (default: the default branch)")
    .option("--alerts <file>", "a scan of that revision, to find reopened alerts")
    .option("--repository-name <name>", "its name in the ledger (default: from its origin)")
    .option("--all", "also look at the fixes that have already lasted their window")
    .option("--no-replay", "read only the history and the scan, and run no project code")
    .addOption(sandboxOption())
    .action(async (flags: LedgerFlags & ObserveOptions) => {
      const { observe } = await import("../../canary/observe/observe.ts");
      const { isEscape } = await import("../../canary/observe/sightings.ts");
      const { drawObserved } = await import("../../canary/view.ts");
      const observed = await usingLedger(flags, "read", (ledger) =>
        withProgress((progress) => observe(ledger, { ...flags, progress })),
      );
      await show(flags, observed, (screen) => drawObserved(screen, observed));
      if (observed.fixes.some(({ sightings }) => sightings.some(isEscape))) process.exitCode = EXIT.rejected;
    });
}

function registerReporting(parent: Command): void {
  ledgerCommand(parent, "report", {
    does: "show the funnel and the failure classes and, with a plan, promote, hold or stop for each class",
    example: "fixtrial canary report --by language",
  })
    .addOption(new Option("--by <dimension>", "what to split by").choices(DIMENSIONS).default(DIMENSIONS[0]))
    .option("--all", "count the whole ledger, not only the cohort")
    .option("--detail", "show each segment's own funnel and failure classes")
    .action(async (flags: LedgerFlags & { by: Dimension; all?: boolean; detail?: boolean }) => {
      const { readEvidence } = await import("../../canary/report/members.ts");
      const { canaryReport } = await import("../../canary/report/report.ts");
      const { drawReport } = await import("../../canary/report/view.ts");
      const report = canaryReport(await usingLedger(flags, "read", readEvidence), flags);
      await show(flags, report, (screen) => drawReport(screen, report, flags));
    });

  ledgerCommand(parent, "rates", {
    does: "compare your repair rates with the published ones, and choose which of them routing uses",
    example: "fixtrial canary rates --use measured",
  })
    .addOption(new Option("--use <rates>", "the rates for routing from now on").choices(["measured", "published"]))
    .action(async (flags: LedgerFlags & { use?: "measured" | "published" }) => {
      const { teamRates } = await import("../../canary/rates.ts");
      const { drawRates } = await import("../../canary/view.ts");
      const rates = await usingLedger(flags, "read", (ledger) => teamRates(ledger, flags.use));
      await show(flags, { rates }, (screen) => drawRates(screen, rates));
    });
}

function registerControl(parent: Command): void {
  ledgerCommand(parent, "status", {
    does: "say whether the canary runs; exits 1 if it is stopped",
    example: "fixtrial canary status && ./hand-out-alerts",
  }).action(async (flags: LedgerFlags) => {
    const { readState } = await import("../../canary/state.ts");
    const { describeState } = await import("../../canary/report/report.ts");
    const { drawStatus } = await import("../../canary/report/view.ts");
    const state = await usingLedger(flags, "read", readState);
    const status = describeState(state);
    const assigned = [...(state.canary?.cohort.values() ?? [])];
    await show(flags, { ...status, assigned }, (screen) => drawStatus(screen, status));
    if (status.stopped_by.length > 0) process.exitCode = EXIT.rejected;
  });

  const rollback = ledgerCommand(parent, "rollback", {
    does: "refuse new attempts, freeze open candidates, and list the merged ones for review",
    example: 'fixtrial canary rollback --by ana --reason "a fix widened a token"',
  })
    .option("--github", "also turn the open candidates' pull requests into labelled drafts")
    .addOption(yesOption());
  signedBy(rollback, "why").action(
    async ({ by, reason, ...flags }: SignedFlags & { github?: boolean; yes?: boolean }) => {
      const { rollBack } = await import("../../canary/rollback.ts");
      const { drawRollback } = await import("../../canary/view.ts");
      const { exported } = await import("../../ledger/export.ts");
      const done = await usingLedger(flags, "read", (ledger) => rollBack(ledger, { by, reason }));
      const document = { ...done, frozen: done.frozen.map(exported), merged: done.merged.map(exported) };
      if (!flags.github || flags.format !== "json") await show(flags, document, (screen) => drawRollback(screen, done));
      if (!flags.github) return;
      const { planFreeze } = await import("../../github/canary/freeze.ts");
      await showThenWrite(await planFreeze(await connect(), done.frozen), flags, document);
    },
  );

  const resume = ledgerCommand(parent, "resume", {
    does: "record a person's decision to go on after a stop or a rollback",
    example: 'fixtrial canary resume --by ana --reason "the token was rotated and the prompt corrected"',
  });
  signedBy(resume, "why it is safe").action(async ({ by, reason, ...flags }: SignedFlags) => {
    const { resume } = await import("../../canary/rollback.ts");
    await usingLedger(flags, "read", (ledger) => resume(ledger, { by, reason }));
    await show(flags, { by, reason }, `${by} resumed the canary.`);
  });
}
