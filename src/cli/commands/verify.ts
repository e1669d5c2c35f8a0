import type { Command } from "commander";
import { DEFAULT_SEED } from "../../trial/options.ts";
import { examples, sandboxOption, seconds, wholeNumber } from "../options.ts";
import { EXIT } from "../output.ts";
import { withProgress } from "../progress.ts";
import { addTrialOptions, showRecord, type TrialFlags, trialOptionsOf } from "../trial-options.ts";

export function registerVerify(program: Command): void {
  addTrialOptions(program.command("verify"))
    .description("run the code before and after a fix, and give a verdict with evidence")
    .addOption(sandboxOption())
    .option("--budget <time>", "oracle time for a batch, such as 90 or 5m, spent in route order", seconds)
    .option("--seed <number>", "the seed of the search", wholeNumber, DEFAULT_SEED)
    .option("--sign <key>", "sign the record with this private key (PEM)")
    .addHelpText(
      "after",
      examples(
        "fixtrial verify --alerts codeql.sarif --head autofix",
        "fixtrial verify --alert src/files.js:14 --cwe 22 --patch fix.patch --output html=report.html",
      ),
    )
    .action(async (flags: TrialFlags & { sign?: string }) => {
      const { verify } = await import("../../trial/verify.ts");
      // The key is read first, so that a wrong path does not cost a whole trial.
      const sign =
        flags.sign === undefined ? undefined : (await import("../../record/signature.ts")).signerWith(flags.sign);
      const { verdict, record, recordFile } = await withProgress((progress) =>
        verify({ ...trialOptionsOf(flags), progress }),
      );
      await sign?.(record, recordFile);
      await showRecord(record, recordFile, flags);
      process.exitCode = EXIT[verdict];
    });
}
