import type { OracleGap } from "../model/oracle.ts";
import type { Alert } from "../model/alert.ts";
import { at, counted } from "../model/wording.ts";
import { weaknessOf } from "../weaknesses/catalogue.ts";
import type { Approach } from "./attack/approach.ts";
import { displayAction, displayOutcome } from "./inputs/display.ts";
import type { OraclePlan, Target } from "./plan.ts";
import type { Explorer } from "./reach/explorer.ts";

const OWN_ORACLE = "Add a command that fails while the weakness is open to fixtrial.yml, as `oracle: { security: … }`.";
const EXAMPLE = "Add a test or a README example that uses this code in the ordinary way";

function lastLines(output: string): string {
  const lines = output
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line && !/^at |^Node\.js v/.test(line));
  return (
    (lines.find((line) => /^[\w.]*(Error|Exception)\b/.test(line)) ?? lines.slice(-2).join(" ")).slice(0, 300) ||
    "It printed nothing."
  );
}

export function unsupported(alert: Alert): OracleGap {
  const weakness = weaknessOf(alert);
  const reason = weakness?.probing
    ? `The built-in oracle cannot run ${alert.file}.`
    : `The built-in oracle has no probes for ${weakness?.title.toLowerCase() ?? alert.rule}.`;
  return { kind: "unsupported", reason, next_step: OWN_ORACLE };
}

export function skipped(): OracleGap {
  return {
    kind: "skipped",
    reason: "The budget ran out before this alert.",
    next_step: "Run again with a larger --budget.",
  };
}

export function didNotStart(output: string): OracleGap {
  return {
    kind: "broken",
    reason: `The service does not start on base: ${lastLines(output)}`,
    next_step:
      "Say how to start it in fixtrial.yml, as `service: { start: … }`, with `services: [postgres]` if it needs a database.",
  };
}

export function unreached(target: Target, explorer: Explorer, plan: OraclePlan, loadFailures: string[]): OracleGap {
  const entered = [...explorer.blocksSeen]
    .flatMap((id) => plan.functionNames.get(id) ?? [])
    .filter((name) => target.flow.distances.has(name));
  const [nearest] = entered.sort((a, b) => Number(target.flow.distances.get(a)) - Number(target.flow.distances.get(b)));
  const refusal = explorer.tried.find(({ outcome }) => /^40[13]$/.test(`${outcome.replies[0]?.status}`));
  const progress = [
    `No input reached ${at(target.place)} on base.`,
    nearest ? `The search got as far as ${nearest}().` : "The search entered no function on the way to it.",
    ...(refusal ? [`${displayAction(refusal.seed.action)} needs a login.`] : []),
    ...(explorer.tried.length === 0 && loadFailures[0]
      ? [`The module does not load: ${lastLines(loadFailures[0])}`]
      : []),
  ];
  const key = refusal ? "login" : "requests";
  return {
    kind: explorer.exhausted ? "broken" : "unreached",
    reason: progress.join(" "),
    next_step: `${EXAMPLE}, or give it in fixtrial.yml as \`service: { ${key}: … }\`.`,
  };
}

export function unexposed(target: Target, approaches: Approach[]): OracleGap {
  const slots = approaches.filter(({ seen }) => seen).length;
  const how =
    slots > 0
      ? `${counted(slots, "input")} got to ${at(target.place)}, and no probe had an effect on base`
      : `${at(target.place)} ran, but no input was seen to get there`;
  return {
    kind: "unexposed",
    reason: `${how}. Base may have been safe already.`,
    next_step: `If the alert is real: ${OWN_ORACLE}`,
  };
}

export function nothingKept(approach: Approach | undefined): OracleGap {
  const example = approach
    ? ` The closest was ${displayAction(approach.seed.action)}, which gave ${displayOutcome(approach.seed.action, approach.ordinary)} on base.`
    : "";
  return {
    kind: "nothing_kept",
    reason: `No ordinary input works at the alert's line on both revisions.${example}`,
    next_step: `${EXAMPLE}, or list one in fixtrial.yml as \`service: { requests: … }\`.`,
  };
}
