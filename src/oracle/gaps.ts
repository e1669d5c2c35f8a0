import type { Action } from "../model/action.ts";
import type { LoadFailure } from "../model/agent.ts";
import type { Alert, Place } from "../model/alert.ts";
import { causeIn, complaintIn } from "../model/causes.ts";
import type { OracleGap } from "../model/oracle.ts";
import { asksForLogin, type Trace } from "../model/trace.ts";
import { at, counted, someOf } from "../model/wording.ts";
import { weaknessOf } from "../weaknesses/catalogue.ts";
import type { Approach } from "./attack/approach.ts";
import { displayAction, displayTrace } from "./inputs/display.ts";
import type { OraclePlan, Target } from "./plan.ts";
import type { Explorer, Tried } from "./search/explorer.ts";
import { addToConfig, lackedBy, loginFor, requestFor } from "./recipe/suggest.ts";

const EXAMPLE = "Add a test or a README example that uses this code in the ordinary way";

function ownOracle(place: Place): string {
  const oracle = { for: at(place), security: "COMMAND", legitimate: "COMMAND" };
  return `${addToConfig({ oracle })}. The first command exits 1 while the weakness is open, the second 0 while ordinary use works.`;
}

/** The step that gives a program what it complains of lacking. */
function supply(traces: Pick<Trace, "output" | "replies">[], plan: OraclePlan): string | undefined {
  const said = traces.flatMap(({ output, replies }) => [
    output,
    ...replies.filter(({ status }) => status >= 500).map(({ text }) => text),
  ]);
  const lacked = lackedBy(said.join("\n"), plan);
  return lacked && `To give it what it lacks, ${addToConfig(lacked)}.`;
}

export function unsupported(alert: Alert): OracleGap {
  const weakness = weaknessOf(alert);
  const reason = weakness?.probing
    ? `The built-in oracle cannot run ${alert.file}.`
    : `The built-in oracle has no probes for ${weakness?.title.toLowerCase() ?? alert.rule}.`;
  return { kind: "unsupported", reason, next_step: `To decide it, ${ownOracle(alert)}` };
}

export function skipped(): OracleGap {
  return {
    kind: "skipped",
    reason: "The budget ran out before this alert.",
    next_step: "Run again with a larger --budget.",
  };
}

export function didNotStart(output: string, plan: OraclePlan): OracleGap {
  const [, key] = /(service\.(?:migrate|seed)) failed/.exec(output) ?? [];
  const written = key ?? (plan.recipe.ready ? "service.start or service.ready" : plan.recipe.start && "service.start");
  return {
    kind: "broken",
    reason: `The service does not start on base: ${key ? `${key} failed. ` : ""}${complaintIn(output.replace(`${key} failed.`, ""))}`,
    next_step:
      supply([{ output, replies: [] }], plan) ??
      (written
        ? `Correct ${written} in fixtrial.yml on the base branch. fixtrial doctor tries it.`
        : (causeIn(output).remedy ?? `To say how it starts, ${addToConfig({ service: { start: "COMMAND" } })}.`)),
  };
}

/** A 401 or a 500 says nothing about a fix, so a recipe that does not work on base stops the verdict. */
export function recipeFails(
  part: "login" | "session" | "requests",
  { input, trace }: Tried,
  plan: OraclePlan,
): OracleGap {
  const result = `${displayAction(input.action)} gave ${displayTrace(input.action, trace)} on base`;
  const { login } = plan.recipe;
  const [reason, step] = {
    login: [`The login does not work: ${result}.`, "Correct service.login, or add its user with service.seed."],
    session: login
      ? [
          `The login did not open a session: ${result} after it.`,
          "Correct service.login, or log in as a user who may do this.",
        ]
      : [`${result}: it needs a login.`, `To log in, ${addToConfig({ service: { login: loginFor(plan.project) } })}.`],
    requests: [
      `A request of service.requests does not work: ${result}.`,
      "Correct it, or add its data with service.seed.",
    ],
  }[part] as [string, string];
  return { kind: "broken", reason, next_step: supply([trace], plan) ?? step };
}

export function unreadableOpenApi(file: string, why: string): OracleGap {
  return {
    kind: "broken",
    reason: `${file} cannot be read as OpenAPI: ${why.split("\n")[0]}`,
    next_step: "Correct the file, or service.openapi in fixtrial.yml.",
  };
}

export function unreached(target: Target, explorer: Explorer, plan: OraclePlan, loadFailures: string[]): OracleGap {
  const entered = [...explorer.blocksSeen]
    .flatMap((id) => plan.instrumenter.blocks[id]?.name ?? [])
    .filter((name) => target.flow.distances.has(name));
  const [nearest] = entered.sort((a, b) => Number(target.flow.distances.get(a)) - Number(target.flow.distances.get(b)));
  const refusal = plan.recipe.login
    ? undefined
    : explorer.tried.find(
        ({ trace }) =>
          asksForLogin(trace.replies[0]) &&
          (explorer.blocksSeen.size === 0 ||
            nearest === undefined ||
            explorer.progressTo(target).blocksOnWay(trace).length > 0),
      );
  const progress = [
    `No input reached ${at(target.place)} on base.`,
    nearest ? `The search got as far as ${nearest}().` : "The search entered no function on the way to it.",
    ...(refusal ? [`${displayAction(refusal.input.action)} needs a login.`] : []),
    ...((explorer.tried.length === 0 || explorer.blocksSeen.size === 0) && loadFailures[0]
      ? [`The module does not load: ${complaintIn(loadFailures[0])}`]
      : []),
  ];
  const complaints = [...explorer.tried.map(({ trace }) => trace), { output: loadFailures.join("\n"), replies: [] }];
  const requests = requestFor(target, plan.project);
  const step = refusal
    ? `To log in, ${addToConfig({ service: { login: loginFor(plan.project) } })}.`
    : requests
      ? `To show a request that gets there, ${addToConfig({ service: { requests } })}.`
      : `${EXAMPLE}, or ${ownOracle(target.place)}`;
  return {
    kind: explorer.isBroken ? "broken" : "unreached",
    reason: progress.join(" "),
    next_step: supply(complaints, plan) ?? step,
  };
}

export function unexposed(target: Target, approaches: Approach[]): OracleGap {
  const slots = approaches.filter(({ seen }) => seen).length;
  const how =
    slots > 0
      ? `${counted(slots, "input")} got to ${at(target.place)}, and no probe had an effect on base`
      : `${at(target.place)} ran, but no input was seen to get there`;
  return { kind: "unexposed", reason: `${how}.`, next_step: `If the alert is real, ${ownOracle(target.place)}` };
}

export function nothingKept(target: Target, { input: { action }, ordinary }: Approach, plan: OraclePlan): OracleGap {
  const closest = `The closest was ${displayAction(action)}, which gave ${displayTrace(action, ordinary)} on base.`;
  const requests = action.kind === "http" ? requestFor(target, plan.project) : undefined;
  const suggestion = requests
    ? { service: { requests } }
    : { oracle: { for: at(target.place), legitimate: "COMMAND" } };
  return {
    kind: "nothing_kept",
    reason: `No ordinary input works at the alert's line on both revisions. ${closest}`,
    next_step: supply([ordinary], plan) ?? `${EXAMPLE}, or ${addToConfig(suggestion)}.`,
  };
}

export function neverEnds(action: Action, { place }: Target): OracleGap {
  return {
    kind: "broken",
    reason: `Every input that gets to ${at(place)} on base, such as ${displayAction(action)}, runs past its deadline.`,
    next_step: "The sandbox has no network. If the code waits for one, give it an oracle of your own in fixtrial.yml.",
  };
}

export function fixStoodIn(packages: string[]): OracleGap {
  return {
    kind: "doubtful",
    reason: `The fix relies on ${someOf(packages)}, which had only a stand-in here, so that part of it did not run.`,
    next_step: "Declare the package in the project's manifest, or install the project's dependencies in the checkout.",
  };
}

export function fixDoesNotLoad({ file, error }: LoadFailure): OracleGap {
  return {
    kind: "broken",
    reason: `A statement of ${file} fails with the fix when its module runs alone, and none does on base: ${error}`,
    next_step: "Run the trial without --skip-checks, so that the project is installed, or correct the statement.",
  };
}

/** A plausible input is treated otherwise, and nothing in the repository says whether it matters. */
export function behaviourChanged(input: string, account: string): OracleGap {
  return {
    kind: "behaviour_changed",
    reason: `${input} ${account}. Is that intended?`,
    next_step: `If it is, ${addToConfig({ intended_changes: [input] })}. If not, change the fix.`,
  };
}
