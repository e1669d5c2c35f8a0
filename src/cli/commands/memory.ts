import type { Command } from "commander";
import type { AdoptOptions } from "../../memory/adopt/adopt.ts";
import type { AuditOptions } from "../../memory/audit/audit.ts";
import type { RollbackOptions } from "../../memory/rollback/rollback.ts";
import { ledgerCommand, show, words } from "../ledger-options.ts";
import { sandboxOption, wholeNumber } from "../options.ts";
import { EXIT } from "../output.ts";
import { withProgress } from "../progress.ts";

type Flags<Options> = Options & { format: string };

export function registerMemory(program: Command): void {
  const memory = program.command("memory").description("test, write down and retract what fixes teach coding agents");
  const command = (usage: string, does: string, example: string): Command =>
    ledgerCommand(memory, usage, { does, example })
      .option("--rev <rev>", "the revision that facts are tested against", "HEAD")
      .addOption(sandboxOption());

  command(
    "audit [file]",
    "test each fact of a file, or of the instruction files, against the whole repository",
    "fixtrial memory audit memories.jsonl",
  )
    .option("--no-oracle", "only read the code, and run none of it")
    .option(
      "--expiry-days <days>",
      "how long the agent keeps an unused fact (default: memory.expiry_days, then 90)",
      wholeNumber,
    )
    .option("--strict", "exit 1 when a fact is partial, refuted or stale")
    .action(async (file: string | undefined, flags: Flags<AuditOptions> & { strict?: boolean }) => {
      const [{ auditMemory }, { drawAudit }] = await Promise.all([
        import("../../memory/audit/audit.ts"),
        import("../../memory/audit/view.ts"),
      ]);
      const audit = await withProgress((progress) => auditMemory({ ...flags, file, progress }));
      await show(flags, audit, (screen) => drawAudit(audit, screen));
      const isWrong = audit.facts.some(({ status }) => status !== "holds" && status !== "unverifiable");
      if (flags.strict && isWrong) process.exitCode = EXIT.rejected;
    });

  command(
    "adopt <helper>",
    "verify a helper, then write its convention, an ast-grep rule and a fact to import",
    "fixtrial memory adopt safeJoin",
  )
    .option("--weakness <class>", "the alert class, for a helper that guards several")
    .option("--into <file>", "the instruction file, from the repository's root (default: the one that it has)")
    .action(async (helper: string, flags: Flags<AdoptOptions>) => {
      const [{ adoptConvention }, { drawAdoption }] = await Promise.all([
        import("../../memory/adopt/adopt.ts"),
        import("../../memory/adopt/view.ts"),
      ]);
      const adoption = await withProgress((progress) => adoptConvention({ ...flags, helper, progress }));
      await show(flags, adoption, (screen) => drawAdoption(adoption, screen));
      process.exitCode = EXIT[adoption.verdict];
    });

  command(
    "rollback",
    "show all that was built on a bad fact, and verify those fixes again",
    "fixtrial memory rollback safeJoin --facts memories.jsonl",
  )
    .argument("<helper-or-words>", "the bad helper's name, or some words of the bad fact", words)
    .option("--facts <file>", "the facts of the agent's store, as for an audit")
    .option("--no-verify", "do not try the affected fixes again")
    .option("--apply", "retract the facts from the instruction files, and record it in the ledger")
    .action(async (name: string, flags: Flags<RollbackOptions>) => {
      const [{ rollbackMemory }, { drawRollback }] = await Promise.all([
        import("../../memory/rollback/rollback.ts"),
        import("../../memory/rollback/view.ts"),
      ]);
      const rollback = await withProgress((progress) => rollbackMemory({ ...flags, name, progress }));
      await show(flags, rollback, (screen) => drawRollback(rollback, screen));
    });
}
