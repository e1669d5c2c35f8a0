import { at, counted, someOf } from "../../model/wording.ts";
import type { Screen } from "../../report/screen.ts";
import { COLOURS } from "../../report/terminal.ts";
import type { Adoption } from "./adopt.ts";

export function drawAdoption(adoption: Adoption, screen: Screen): void {
  screen.line([adoption.verdict === "accepted" ? "✓ adopted" : "✗ not adopted", COLOURS[adoption.verdict]]);
  screen.paragraph("  ", adoption.reason);
  if (adoption.verdict !== "accepted") return;

  const { fact, instruction_file, rule, exceptions, fact_file, names_repository } = adoption;
  screen.gap();
  screen.paragraph(`  ${instruction_file}: `, fact);
  screen.paragraph(
    "  Rule: ",
    rule
      ? `${rule.file} raises no false alarm here, and flags ${rule.caught} of ${counted(rule.tried, "file")} with the helper taken out. To run it:`
      : "none was written. A rule sees one function at a time, and here it would raise false alarms or miss every lapse.",
  );
  if (rule) screen.line(`    ast-grep scan --rule ${rule.file}`);
  if (exceptions.length > 0) screen.paragraph("  For a follow-up issue: ", someOf(exceptions.map(at), 20));
  screen.gap();
  const fill = names_repository ? "" : "put the repository's OWNER and NAME into the fact, then ";
  screen.paragraph("  By hand: ", `commit these changes. To teach Copilot, ${fill}run once:`);
  screen.line(`    copilot memories import ${fact_file}`);
}
