import type { Action } from "../../model/action.ts";
import { OracleObservation } from "../../model/oracle.ts";
import * as gaps from "../gaps.ts";
import { Harness } from "../harness/harness.ts";
import type { Pair } from "../harness/harnesses.ts";
import type { Performed } from "../harness/session.ts";
import { type Input, inputOf } from "../inputs/input.ts";

/** Whether head starts or loads as far as base does. */
export async function checkLoading(
  { action, internal }: Input,
  harnesses: Pair,
  observation: OracleObservation,
): Promise<void> {
  if (action.kind === "run") return;
  const call = action.kind === "call" ? action : action.mount;
  const life: Action = call
    ? { ...call, unexported: undefined, test: call.test && "", steps: [] }
    : ({ ...action, method: "OPTIONS", path: [], encoding: "none" } as Action);
  const load = (harness: Harness): Promise<Performed> => harness.play(inputOf(life, ""), life, { describe: true });
  const [before, after] = await Promise.all([call && load(harnesses.base), load(harnesses.head)]);
  const known = new Set(before?.result?.failures?.map(({ error }) => error));
  const failures = after.result?.failures?.filter(({ error }) => !known.has(error)) ?? [];
  const certain = failures.find((failure) => failure.certain);
  if (certain) observation.load_failure = `${certain.file}: ${certain.error}`;
  else if (failures[0]) observation.gaps.push(gaps.fixDoesNotLoad(failures[0]));
  else if (after.ending === "unstarted" || (after.result?.ending === "missing" && !internal))
    observation.load_failure =
      (after.result?.error ?? after.output).slice(-2000) || "It printed nothing, and never listened.";
}
