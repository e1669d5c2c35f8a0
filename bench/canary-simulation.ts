// Runs seeded canaries through the product's own gates, looking at the decision after every attempt.
// Usage: npx tsx bench/canary-simulation.ts
import { fileURLToPath } from "node:url";
import type { Gates } from "../src/canary/events.ts";
import { gatesOf } from "../src/canary/report/decision.ts";
import type { Member } from "../src/canary/report/members.ts";
import { type AttemptEvent, track } from "../src/ledger/tracked.ts";

interface Scenario {
  canaries: number;
  /** The share of pull requests that are sound, and of the merged ones that escape. */
  fixRate: number;
  escapeRate: number;
  /** Each canary ends here, unless it is promoted or stopped before. */
  attempts: number;
  /** Hides which alerts share a pull request. */
  ungrouped?: boolean;
  gates?: Partial<Gates>;
}

/** The escape gate is loose and the minimum is one, so that only the fix rate stands between a fixer and promotion. */
const GATES: Gates = { min_completed: 1, min_fix_rate: 0.7, max_escape_rate: 0.9, max_infrastructure_rate: 0.1 };
const SIZES = [1, 1, 1, 2, 2, 3, 4, 10];
const [MERGED, OBSERVED] = ["2026-01-01T00:00:00Z", "2026-02-01T00:00:00Z"];

export function simulate(scenario: Scenario): {
  promoted: number;
  stopped: number;
  medianPullRequests: number | undefined;
} {
  const chance = lehmer(20_260_301);
  const endings = Array.from({ length: scenario.canaries }, () => runCanary(scenario, chance));
  const promoted = endings.flatMap(({ decision, pullRequests }) => (decision === "promote" ? [pullRequests] : []));
  return {
    promoted: promoted.length / endings.length,
    stopped: endings.filter(({ decision }) => decision === "stop").length / endings.length,
    medianPullRequests: promoted.toSorted((a, b) => a - b)[promoted.length >> 1],
  };
}

/** All the alerts of a pull request share its fate, which is the strongest clustering there can be. */
function runCanary(scenario: Scenario, chance: () => number): { decision: string; pullRequests: number } {
  const terms = { gates: { ...GATES, ...scenario.gates }, window_days: 14 };
  const members: Member[] = [];
  let pullRequests = 0;
  while (members.length < scenario.attempts) {
    const fate = { sound: chance() < scenario.fixRate, escapes: chance() < scenario.escapeRate };
    const name = String(++pullRequests);
    for (let left = SIZES[Math.floor(chance() * SIZES.length)] ?? 1; left > 0; left--) {
      members.push(memberOf(String(members.length), scenario.ungrouped ? undefined : name, fate));
      const { decision } = gatesOf(members, terms);
      if (decision !== "hold") return { decision, pullRequests };
    }
  }
  return { decision: "hold", pullRequests };
}

function memberOf(
  attempt_id: string,
  pull_request: string | undefined,
  fate: { sound: boolean; escapes: boolean },
): Member {
  const stages = { generated: true, applied_cleanly: true, build_passed: true, tests_passed: true };
  const outcome = { ...stages, security_oracle_passed: fate.sound };
  const failure_class = fate.sound ? null : "semantic_incomplete";
  const events = [
    { type: "attempt", at: MERGED, body: { attempt_id, alert_class: "xss", pull_request, outcome, failure_class } },
    fate.sound && { type: "merge", at: MERGED, body: { attempt_id, automatic: false } },
    fate.sound && { type: fate.escapes ? "escape" : "observation", at: OBSERVED, body: { attempt_id } },
  ];
  return { about: { alert_class: "xss" }, tracked: track(events.filter(Boolean) as AttemptEvent[])[0] };
}

/** Park and Miller's generator. */
function lehmer(seed: number): () => number {
  return () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const defaults = { min_completed: 30, max_escape_rate: 0.1 };
  const scenarios: Record<string, Omit<Scenario, "canaries" | "attempts">> = {
    "fix rate at the limit": { fixRate: 0.7, escapeRate: 0 },
    "the same, alerts counted singly": { fixRate: 0.7, escapeRate: 0, ungrouped: true },
    "escape rate at the limit": { fixRate: 1, escapeRate: 0.1, gates: defaults },
    "fixes 90%, fix gate alone": { fixRate: 0.9, escapeRate: 0 },
    "fixes 90%, 1% escape, default gates": { fixRate: 0.9, escapeRate: 0.01, gates: defaults },
    "fixes 50%": { fixRate: 0.5, escapeRate: 0.01, gates: defaults },
  };
  for (const [name, scenario] of Object.entries(scenarios)) {
    console.log(name, simulate({ canaries: 2000, attempts: 300, ...scenario }));
  }
}
