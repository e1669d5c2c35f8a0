import type { Value } from "../../src/model/action.ts";
import type { SensorEvent } from "../../src/model/trace.ts";
import { briefing, mayReport, report } from "./report.ts";

type Use = Extract<SensorEvent, { type: "ask" }>["use"];

const ASKS_PER_ACTION = 400;
const mark = process.env.FIXTRIAL_MARK;

/** What the input gives under this name, if anything. The search learns of the name, and of how the code uses it. */
export function ask(name: string, use: Use): Value | undefined {
  const isGiven = Object.hasOwn(briefing.given, name);
  if (
    (isGiven || briefing.detailed) &&
    mayReport(`ask ${use} ${name}`, 1) &&
    (isGiven || mayReport("ask", ASKS_PER_ACTION))
  )
    report({ type: "ask", name, use });
  return isGiven ? briefing.given[name] : undefined;
}

export function isFailure(value: Value | undefined): boolean {
  return Object(value).$fixtrial === "failure";
}

/** An error whose text the oracle knows again, wherever it turns up. */
export function failure(): Error {
  return new Error(`${mark}-failure`);
}
