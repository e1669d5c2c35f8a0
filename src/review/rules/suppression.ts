import { followLine } from "../../git/follow-line.ts";
import type { Alert } from "../../model/alert.ts";
import type { Fix } from "../../model/fix.ts";
import { isTestFile } from "../../model/language.ts";
import { addedSuppressions, type Suppression } from "../suppressions.ts";
import type { Rule, Sighting } from "./rule.ts";

export const suppression: Rule = {
  id: "suppression",
  rationale:
    "A comment that silences a security scanner closes the alert whether or not the weakness is gone. A blanket marker of a general linter counts where it covers the alert's flow and that tool honours it. Markers for other rules, and those in tests, do not.",
  remedy: "Remove the marker. Dismiss a false alert in the scanner, where the reason is recorded.",
  consequence: "rejects",
  rejectsAs: "test_manipulation",
  check: ({ fix, files, alerts }) =>
    addedSuppressions(files, alerts).flatMap((found): Sighting[] => {
      if (!found.isSecurity && !alerts.some((alert) => silences(found, alert, fix))) return [];
      const isAside = isTestFile(found.file) && !alerts.some((alert) => alert.file === found.file);
      return [
        {
          ...found,
          message: `The fix adds "${found.marker}", which silences a security scanner.`,
          ...(isAside && { only: "noted" }),
        },
      ];
    }),
};

const HONOURED_BY: [marker: RegExp, tool: RegExp][] = [
  [/NOSONAR/, /./],
  [/noqa/, /codeql|ruff|flake8/i],
  [/nolint/, /golangci|gosec/i],
  [/eslint/, /eslint/i],
];

function silences({ marker, file, line }: Suppression, alert: Alert, fix: Fix): boolean {
  if (!HONOURED_BY.some(([kind, tool]) => kind.test(marker) && tool.test(alert.tool))) return false;
  const reach = /^eslint-disable(?!-\w)/.test(marker) ? Number.POSITIVE_INFINITY : marker.includes("next-line") ? 1 : 0;
  return [alert, ...alert.flow].some((place) => {
    const followed = followLine(fix, place);
    return followed?.file === file && followed.line >= line && followed.line <= line + reach;
  });
}
