import { type Command, Option } from "commander";
import type { DeployedOptions } from "../../matrix/deployed/check.ts";
import type { EmittedTest } from "../../model/emitted-test.ts";
import { counterexamplesOption } from "../github-options.ts";
import { ledgerOption, words } from "../ledger-options.ts";
import { addDeployedOptions, deployedOptionsOf } from "../deployed-options.ts";
import { examples, sandboxOption, seconds, skipChecksOption, wholeNumber } from "../options.ts";
import { EXIT } from "../output.ts";
import { withProgress } from "../progress.ts";
import { addTrialOptions, showRecord, type TrialFlags, trialOptionsOf } from "../trial-options.ts";

const NOT_WITH_PR = ["base", "patch", "alerts", "cwe", "pullRequest"];

export function registerVerify(program: Command): void {
  addDeployedOptions(addTrialOptions(program.command("verify")))
    .description("run the code before and after a fix, and give a verdict with evidence")
    .addOption(
      new Option("--pr <url>", "a GitHub pull request, tried for the alerts that it claims").conflicts(NOT_WITH_PR),
    )
    .addOption(counterexamplesOption("for --pr in CI on a public repository"))
    .addOption(sandboxOption())
    .addOption(skipChecksOption())
    .option("--budget <time>", "oracle time for a batch, such as 90 or 5m, spent in route order", seconds)
    .option("--seed <number>", "the seed of the search (default: a random one)", wholeNumber)
    .option("--sign <key>", "sign the record with this private key (PEM)")
    .option("--emit-tests [folder]", "write a regression test for each alert, in the repository or below this folder")
    .option("--fixer <name>", "who wrote the fix, for the ledger", words)
    .option("--pull-request <number>", "its pull request, whose alerts count as one trial", words)
    .option("--tier <name>", "the repository's tier, for the ledger", words)
    .option("--repository-name <name>", "the repository's name in the ledger (default: from its origin)", words)
    .addOption(ledgerOption())
    .option("--no-ledger", "neither read nor append to a ledger")
    .addHelpText(
      "after",
      examples(
        "fixtrial verify --alerts codeql.sarif --head autofix",
        "fixtrial verify --pr https://github.com/acme/shop/pull/12",
        "fixtrial verify --alert src/files.js:14 --cwe 22 --patch fix.patch --output html=report.html",
      ),
    )
    .action(async (flags: TrialFlags & Partial<DeployedOptions> & { emitTests?: string | true; sign?: string }) => {
      const deployed = deployedOptionsOf(flags);
      const [{ verifyForAudience }, { withInterim }] = await Promise.all([
        import("../verify-for-audience.ts"),
        import("../interim.ts"),
      ]);
      // The key is read first, so that a wrong path does not cost a whole trial.
      const sign =
        flags.sign === undefined ? undefined : (await import("../../record/signature.ts")).signerWith(flags.sign);
      const tests: EmittedTest[] = [];
      const onTest = flags.emitTests === undefined ? undefined : (test: EmittedTest): void => void tests.push(test);
      const { verdict, record, recordFile } = await withProgress((progress) =>
        withInterim(flags, (onInterim) =>
          verifyForAudience({ ...trialOptionsOf(flags), deployed, onTest, onInterim, progress }),
        ),
      );
      await sign?.(record, recordFile);
      await showRecord(record, recordFile, flags);
      if (flags.emitTests !== undefined) {
        const { saveTests } = await import("../save-tests.ts");
        await saveTests(tests, flags.emitTests === true ? undefined : flags.emitTests, flags.repo ?? ".");
      }
      process.exitCode = EXIT[verdict];
    });
}
