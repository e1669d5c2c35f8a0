import { Checks, type RevisionChecks, type Step } from "../model/checks.ts";
import type { Observations } from "../model/observations.ts";
import type { OracleObservation } from "../model/oracle.ts";

const MAX_SHOWN = 80;
/** Ids that a service makes up in each run, and the size at which a growing input first became too slow. */
const VARYING = /(?=[\w-]*\d)[\w-]{16,}|×\d+|\b\d{4,}\b|\b1e\+\d+/g;

/** Observations without what varies between honest runs: programs' output, and the order in which tests finish. */
export function repeatablePart({ obstacle, checks, other_checks, rescan, alerts, ...rest }: Observations): object {
  const repeatable = (own: Checks): object => ({
    ...own,
    base: repeatableChecks(own.base),
    head: repeatableChecks(own.head),
  });
  return {
    ...rest,
    obstacle: obstacle?.kind ?? null,
    checks: checks && repeatable(checks),
    ...(other_checks && { other_checks: other_checks.map(repeatable) }),
    rescan: rescan && { ...rescan, failure: rescan.failure !== null },
    alerts: alerts.map((seen) => ({ ...seen, oracle: seen.oracle && repeatableOracle(seen.oracle) })),
  };
}

function repeatableChecks({ install, build, load, tests }: RevisionChecks): object {
  const statusOf = (step: Step | null | undefined): string | null => step?.status ?? null;
  const cases = tests[0]?.cases.map(({ file, name, status }) => `${status}: ${name} in ${file}`).toSorted() ?? [];
  return { install: statusOf(install), build: statusOf(build), load: statusOf(load), tests: statusOf(tests[0]), cases };
}

function repeatableOracle({ load_failure, gaps, ...rest }: OracleObservation): object {
  // The later lines of the search's notes quote the program's answers, which may vary.
  const notes = rest.method === "search" ? rest.notes.map((note) => note.split("\n")[0]) : rest.notes;
  const steady = JSON.stringify({ ...rest, notes }, (key, value: unknown) => {
    if (key === "replay") return undefined;
    return typeof value === "string" ? value.replace(VARYING, "…") : value;
  });
  return { ...JSON.parse(steady), load_failure: load_failure !== null, gaps: gaps.map(({ kind }) => kind) };
}

/** Each place where two JSON values differ, as `path: recorded x, now y`. */
export function differencesBetween(recorded: unknown, now: unknown, path: string): string[] {
  if (!isComposite(recorded) || !isComposite(now) || Array.isArray(recorded) !== Array.isArray(now)) {
    return recorded === now ? [] : [`${path}: recorded ${shown(recorded)}, now ${shown(now)}`];
  }
  const [before, after] = [new Map(Object.entries(recorded)), new Map(Object.entries(now))];
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((key) =>
    differencesBetween(before.get(key), after.get(key), `${path}.${key}`),
  );
}

function isComposite(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

function shown(value: unknown): string {
  const text = JSON.stringify(value) ?? "nothing";
  return text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text;
}
