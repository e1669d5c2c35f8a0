import { groupBy } from "../model/groups.ts";
import { type Coverage, familyOf, ruleKeyOf, type Scan } from "./scan.ts";

/** A rule in a file. The path is null when the file is known to be deleted, so that there is nothing to read. */
export interface Spot {
  tool: string;
  rule: string;
  path: string | null;
}

/** Says why a scan's silence about a rule in a file means nothing, or gives undefined when the scan did look. */
export function blindSpotsOf({ coverage }: Scan): (spot: Spot) => string | undefined {
  const runsByTool = groupBy(coverage.map(examine), ({ family }) => family);
  const known = new Map<string, string | undefined>();

  const explain = (spot: Spot): string | undefined => {
    const runs = runsByTool.get(familyOf(spot.tool));
    if (!runs)
      return coverage.length > 0 ? `it is by ${coverage[0]?.tool}, not ${spot.tool}` : "it holds no run of any scanner";
    // CodeQL makes one run for each language, and only that with the rule has a say.
    const reasons = runs
      .filter(({ rules }) => rules?.has(ruleKeyOf(spot)) ?? true)
      .map(({ reasonFor }) => reasonFor(spot.path));
    if (reasons.length === 0) return `it did not run the rule ${spot.rule}`;
    return reasons.includes(undefined) ? undefined : reasons[0];
  };
  return (spot) => {
    const key = `${ruleKeyOf(spot)}\0${spot.path}`;
    if (!known.has(key)) known.set(key, explain(spot));
    return known.get(key);
  };
}

interface ExaminedRun {
  family: string;
  rules: Set<string> | null;
  reasonFor: (path: string | null) => string | undefined;
}

function examine({ tool, incomplete, rules, paths, complaints }: Coverage): ExaminedRun {
  const read = paths && new Set(paths);
  const byPath = groupBy(complaints, ({ path }) => path);
  // Semgrep names the file that it could not parse only in the text.
  const unplaced = (byPath.get("") ?? []).map(({ text }) => text).join("\n");
  return {
    family: familyOf(tool),
    rules: rules && new Set(rules.map((rule) => ruleKeyOf({ tool, rule }))),
    reasonFor(path) {
      if (incomplete !== null || !path) return incomplete ?? undefined;
      if (byPath.has(path) || unplaced.includes(path)) return `it could not parse or finish ${path}`;
      return read && !read.has(path) ? `it did not read ${path}` : undefined;
    },
  };
}
