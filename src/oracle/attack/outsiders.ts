import { posix as path } from "node:path";
import { functionsLeftOut, type Value } from "../../model/action.ts";
import type { Fix } from "../../model/fix.ts";
import { isTestFile, languageOf } from "../../model/language.ts";
import { isWithin } from "../../model/paths.ts";
import type { Input } from "../inputs/input.ts";
import { slotsOf } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import { encloses, isCalled } from "../discover/flow.ts";
import { isFailure } from "../search/asks.ts";
import type { Arrival } from "../search/arrival.ts";

/**
 * Whether an input goes through the fix. A call below the public surface may start past the guard that the fix adds,
 * and then says nothing against it.
 */
export function passesThroughFix(
  { action, internal }: Input,
  { flow, place, source }: Target,
  { changes }: Fix,
  directory: string,
): boolean {
  const call = action.kind === "http" ? action.mount : action;
  if (call?.kind !== "call") return true;
  // Whatever a package exports, the input that the scanner followed enters in another one, where the fix may guard it.
  const isOutside = (file: string | null | undefined): boolean =>
    !!file && directory !== "" && !isWithin(file, directory);
  const entersElsewhere = action.kind === "call" && isOutside(source?.file);
  if (entersElsewhere && changes.some(({ basePath }) => isOutside(basePath) && flow.files.includes(basePath ?? "")))
    return false;
  if (call.module === "." && !internal) return true;
  const loaded = new Set([path.join(directory, call.module)]);
  for (const file of loaded) for (const imported of flow.importsOf(file)) loaded.add(imported);
  const below = new Set([call.unexported ?? "", ...call.steps.map((step) => ("get" in step ? step.get : ""))]);
  const isNamed = flow.functions.some(({ name }) => below.has(name));
  for (const caller of below) {
    for (const { words } of flow.functions.filter(({ name }) => name === caller)) {
      for (const { name } of flow.functions) if (words.has(name)) below.add(name);
    }
  }
  return changes.every(({ basePath: file, hunks }) => {
    if (!file || isTestFile(file) || !languageOf(file) || !flow.files.includes(file)) return true;
    if (file !== place.file && call.module !== "." && !loaded.has(file))
      return !flow.calls.some((each) => each.file === file) && call.steps.length > 0;
    return hunks.every(({ baseStart: line }) => {
      const around = flow.functions.filter((info) => encloses(info, { file, line }) && info.firstLine < line);
      return (
        !isNamed ||
        around.length === 0 ||
        around.some(({ name }) => below.has(name)) ||
        !around.some((info) => isOnTheWay(info.name, flow))
      );
    });
  });
}

/** Only what an outsider controls can reject a fix. Says why nothing shows that an outsider controls this slot. */
export function outOfOutsidersReach(
  { input, slot, lookedUp }: Arrival,
  value: Value,
  { probing, flow }: Target,
): string | undefined {
  const [leftOut] = functionsLeftOut(input.action);
  if (leftOut && !isFailure(value))
    return ` ${leftOut} could not work here and was left out, and it may stop this input.`;
  // Anything may fail, and a function that cleans a text has to do so for any caller.
  if (isFailure(value) || (probing.isAboutFunction && slot.place === "argument")) return undefined;
  const mount = input.action.kind === "http" && slot.place.startsWith("path") ? input.action.mount : undefined;
  const last = mount?.steps.at(-1);
  if (mount?.module !== "." && isCalled(last ? ("get" in last ? last.get : "") : (mount?.unexported ?? ""), flow))
    return " The handler was served alone, and the code that calls it may not pass on this path.";
  // A function that is given nothing does the same for any caller.
  if (slot.place === "none" && slotsOf(input.action).length === 0) return undefined;
  if (lookedUp) return " It needs a file of that name, and nothing shows that an outsider can make one.";
  if (slot.place === "stand-in")
    return " The value came from a stand-in, and nothing shows that an outsider can put it there.";
  return input.internal && input.action.kind === "call" && !String(slot.at[1]).startsWith("page.")
    ? " The function was called directly, and nothing shows that its callers let this value through."
    : undefined;
}

/** It leads to the line, or a function that does calls it. */
function isOnTheWay(name: string, { functions, distances }: Target["flow"]): boolean {
  return distances.has(name) || functions.some((info) => distances.has(info.name) && info.words.has(name));
}
