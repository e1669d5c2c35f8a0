import type { Cell, Column, MatrixReport } from "../model/matrix.ts";
import { counted } from "../model/wording.ts";
import { inWords, MARKS } from "./cases.ts";

const MOST = { failing: 60, passing: 24 };

/** One check, with what each column made of it. */
export interface MatrixRow {
  name: string;
  expected: string;
  cells: Cell[];
}

/** Failing rows first, then those that the fix mended. `rest` counts the rows that are left out. */
export function matrixRows({ columns }: MatrixReport): { rows: MatrixRow[]; rest: string } {
  const all = (columns[0]?.cells ?? []).map(({ name, expected, kind }, index) => ({
    name,
    expected: kind === "audit" ? "audited" : expected,
    cells: columns.flatMap(({ cells }) => cells[index] ?? []),
  }));
  const fails = ({ cells }: MatrixRow): boolean =>
    cells.some(({ passed }, at) => !passed && columns[at]?.role !== "base");
  const rank = ({ cells }: MatrixRow): number =>
    cells.some(({ result }) => result === "open")
      ? 0
      : cells.some(({ passed, result }) => !passed && result !== "skipped")
        ? 1
        : cells.some(({ window_ms }) => window_ms !== null)
          ? 2
          : 3;
  const [failing, passing] = [true, false].map((wanted) =>
    all.filter((row) => fails(row) === wanted).sort((a, b) => rank(a) - rank(b)),
  ) as [MatrixRow[], MatrixRow[]];
  const more = [
    failing.length > MOST.failing && counted(failing.length - MOST.failing, "more failing row"),
    passing.length > MOST.passing && counted(passing.length - MOST.passing, "more passing row"),
  ].filter(Boolean);
  return {
    rows: [...failing.slice(0, MOST.failing), ...passing.slice(0, MOST.passing)],
    rest: more.length > 0 ? `And ${more.join(" and ")}, which --format json lists.` : "",
  };
}

export function cellText({ passed, result, observed, window_ms }: Cell): string {
  const mark = passed ? "✓" : result === "skipped" ? "–" : result === "unproven" ? "?" : "✗";
  return `${mark} ${observed}${window_ms ? ` (window ${window_ms} ms)` : ""}`;
}

export function matrixHeadline({ verdict, failure_class, passed, total, columns }: MatrixReport): string {
  const judged = columns.filter(({ role }) => role !== "base");
  const score =
    judged.length === 1
      ? `${passed} of ${counted(total, "cell")} pass`
      : judged.map((column) => `${column.name} ${scoreOf(column)}`).join(", ");
  return [`${MARKS[verdict]} ${score}`, failure_class && inWords(failure_class)].filter(Boolean).join(" · ");
}

export function scoreOf({ passed, total }: Column): string {
  return `${passed}/${total}`;
}

/** The first reason of each kind in each judged column. The table has the rest. */
export function matrixReasons({ columns }: MatrixReport): string[] {
  const judged = columns.filter(({ role }) => role !== "base");
  return judged.flatMap(({ name, cells }) => {
    const failed = cells.filter(({ passed }) => !passed).toReversed();
    const firsts = new Map(failed.map(({ kind, result, reason }) => [result === "open" ? kind : result, reason]));
    return [...firsts.values()].toReversed().map((reason) => (judged.length > 1 ? `${name}: ${reason}` : reason));
  });
}

export function targetFacts({
  target,
  likely_causes,
}: Pick<MatrixReport, "target" | "likely_causes">): [string, string][] {
  if (!target) return [];
  const expected = target.stale ? `, where ${target.expected_build} was expected` : "";
  return [
    ["Target", `${target.url} at ${target.time}`],
    ["Build", (target.builds.join(", ") || "not reported") + expected],
    ...(target.fixture === null ? [] : [["Fixture", target.fixture] as [string, string]]),
    ...likely_causes.map((cause): [string, string] => ["Likely cause", cause]),
  ];
}
