import type { Command } from "commander";
import type { HistoryOptions } from "../../trial/history.ts";
import { examples, formatOption, repoOption, sandboxOption, wholeNumber } from "../options.ts";
import { print, printJson, wantsColour } from "../output.ts";
import { withProgress } from "../progress.ts";

export function registerHistory(program: Command): void {
  program
    .command("history")
    .description("judge a repository's past autofix commits, and say which were later reverted or corrected")
    .addOption(repoOption())
    .option("--rev <rev>", "the revision whose history is searched", "HEAD")
    .option("--limit <count>", "try only this many of the newest fixes", wholeNumber)
    .option("--verify", "also run each fix's code under the oracle")
    .addOption(sandboxOption())
    .addOption(formatOption("text", "json"))
    .addHelpText("after", examples("fixtrial history", "fixtrial history --verify --limit 5"))
    .action(async ({ format, ...options }: HistoryOptions & { format: string }) => {
      const { history } = await import("../../trial/history.ts");
      // Triage alone is over in moments, and a line for each fix would only fill a log.
      const quiet = !options.verify && !process.stderr.isTTY;
      const result = await (quiet ? history(options) : withProgress((progress) => history({ ...options, progress })));
      if (format === "json") return printJson(result);
      const { historyView } = await import("../../report/history.ts");
      print(historyView(result, { colour: wantsColour(), columns: process.stdout.columns }));
    });
}
