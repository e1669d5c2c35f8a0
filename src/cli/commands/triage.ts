import type { Command } from "commander";
import { examples } from "../options.ts";
import { EXIT } from "../output.ts";
import { dieOnSignals } from "../signals.ts";
import { addTrialOptions, showRecord, type TrialFlags, trialOptionsOf } from "../trial-options.ts";

export function registerTriage(program: Command): void {
  addTrialOptions(program.command("triage"))
    .description("read a fix as a security reviewer would, without running any project code")
    .addHelpText("after", examples("fixtrial triage --alerts codeql.sarif --head autofix"))
    .action(async (flags: TrialFlags) => {
      dieOnSignals();
      const { triage } = await import("../../trial/triage.ts");
      const { verdict, record } = await triage(trialOptionsOf(flags));
      await showRecord(record, null, flags);
      process.exitCode = EXIT[verdict];
    });
}
