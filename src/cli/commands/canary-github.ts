import type { Command } from "commander";
import { counted } from "../../model/wording.ts";
import { connect, showThenWrite, yesOption } from "../github-options.ts";
import { ledgerCommand, type LedgerFlags, show, usingLedger } from "../ledger-options.ts";
import { wholeNumber } from "../options.ts";
import { EXIT } from "../output.ts";

export function registerCanaryOnGitHub(parent: Command): void {
  ledgerCommand(parent, "assign", {
    does: "hand the cohort's waiting alerts to Copilot on GitHub, sorted by weakness class",
    example: "fixtrial canary assign --limit 10 --yes",
  })
    .option("--limit <count>", "hand out at most so many", wholeNumber)
    .addOption(yesOption())
    .action(async (flags: LedgerFlags & { limit?: number; yes?: boolean }) => {
      const { planAssignment } = await import("../../github/canary/assign.ts");
      const github = await connect();
      await usingLedger(flags, "read", async (ledger) =>
        showThenWrite(await planAssignment(github, ledger, flags.limit), flags),
      );
    });

  ledgerCommand(parent, "sync", {
    does: "record reviews, merges and reopened alerts from GitHub; exits 1 on an escape, 2 if one could not be read",
    example: "fixtrial canary sync",
  }).action(async (flags: LedgerFlags) => {
    const { syncCanary } = await import("../../github/canary/sync.ts");
    const github = await connect();
    const synced = await usingLedger(flags, "read", (ledger) => syncCanary(github, ledger));
    const { pull_requests, recorded, unread } = synced;
    await show(flags, synced, (screen) => {
      screen.line(`${counted(pull_requests, "pull request")} in the ledger, ${counted(recorded.length, "new event")}.`);
      for (const { pull_request, attempt_id, detail } of recorded)
        screen.line(`  ${pull_request}  ${attempt_id}  ${detail}`);
      for (const { pull_request, reason } of unread) screen.paragraph("! ", `${pull_request}: ${reason}`, "yellow");
    });
    if (recorded.some(({ kind }) => kind === "escape")) process.exitCode = EXIT.rejected;
    else if (unread.length > 0) process.exitCode = EXIT.misuse;
  });
}
