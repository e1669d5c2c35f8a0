import { drawAttempts } from "../ledger/view.ts";
import { counted, someOf } from "../model/wording.ts";
import type { Screen } from "../report/screen.ts";
import { drawTable } from "../report/table.ts";
import type { Observed } from "./observe/observe.ts";
import { isEscape } from "./observe/sightings.ts";
import { type ClassRate, MIN_TRIALS } from "./rates.ts";
import type { RolledBack } from "./rollback.ts";
import { percent, range, rateOf } from "./wording.ts";

export function drawObserved(screen: Screen, { repository, revision, fixes, not_found }: Observed): void {
  const escaped = fixes.filter(({ sightings }) => sightings.some(isEscape)).length;
  const found = fixes.filter(({ newly_merged }) => newly_merged).length;
  screen.line(
    [`${repository} at ${revision.slice(0, 10)}`, "bold"],
    `: ${counted(fixes.length, "merged attempt")} observed (${found} newly found), ${escaped} escaped.`,
  );
  for (const { attempt_id, place = "", sightings } of fixes.filter((fix) => fix.sightings.length > 0)) {
    screen.gap();
    screen.line(sightings.some(isEscape) ? ["✗ escaped", "red"] : ["? look at", "yellow"], `  ${attempt_id}  ${place}`);
    for (const { kind, evidence } of sightings) screen.paragraph("    ", `${kind}: ${evidence}`);
  }
  screen.gap();
  if (not_found.length > 0) {
    const remedy = "Fetch the branch, or give the commit with fixtrial ledger merge --commit.";
    screen.paragraph("! ", `Merged, but not found on the branch: ${someOf(not_found)}. ${remedy}`, "yellow");
  }
}

export function drawRollback(screen: Screen, { frozen, merged, head }: RolledBack): void {
  screen.paragraph("", "Rolled back. New attempts on the cohort are refused until fixtrial canary resume.", "bold");
  const lists = [
    [frozen, "open candidate", "frozen"],
    [merged, "merged attempt", "to review"],
  ] as const;
  for (const [attempts, noun, fate] of lists) {
    screen.gap();
    screen.line(`${counted(attempts.length, noun)} ${fate}`);
    if (attempts.length > 0) drawAttempts(screen, attempts);
  }
  screen.gap();
  screen.line("To show later that the evidence is untouched:");
  screen.line(`  fixtrial ledger check --head ${head}`);
}

export function drawRates(screen: Screen, rates: ClassRate[]): void {
  drawTable(
    screen,
    ["class", "trials fixed", "rate", "95% interval", "published", "routing uses"],
    rates.map(({ alert_class, measured, published, in_use }) => [
      alert_class,
      `${measured.count}/${measured.of}`,
      rateOf(measured),
      range(measured.interval),
      published === null ? "–" : percent(published),
      in_use === null ? (published === null ? "no rate" : "published") : `yours, ${percent(in_use)}`,
    ]),
  );
  screen.gap();
  screen.paragraph(
    "",
    `--use measured adopts today's rate of each class that has ${MIN_TRIALS} trials or more.`,
    "dim",
  );
}
