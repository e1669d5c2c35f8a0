import type { Command } from "commander";
import { examples, formatOption } from "../options.ts";
import { print, printJson } from "../output.ts";

interface Options {
  against?: string;
  format: "text" | "json";
}

export function registerAlerts(program: Command): void {
  program
    .command("alerts")
    .description("list the alerts of a scan, or compare two scans")
    .argument("<file>", "a SARIF log, or a saved reply of GitHub's code scanning alerts API")
    .option("--against <later-file>", "a later scan: say which alerts are closed, open and new")
    .addOption(formatOption("text", "json"))
    .addHelpText("after", examples("fixtrial alerts scan.sarif", "fixtrial alerts before.sarif --against after.sarif"))
    .action(async (file: string, { against, format }: Options) => {
      const [{ readScan }, views] = await Promise.all([
        import("../../intake/read-scan.ts"),
        import("../../report/alerts.ts"),
      ]);
      const scan = readScan(file);
      if (against === undefined) {
        const listing = views.listingOf(scan);
        return format === "json" ? printJson(listing) : print(views.listingText(listing));
      }
      const { matchScans } = await import("../../intake/match.ts");
      const comparison = views.comparisonOf(matchScans(scan, readScan(against)));
      return format === "json" ? printJson(comparison) : print(views.comparisonText(comparison));
    });
}
