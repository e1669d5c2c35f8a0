// Whoever can upload or commit a file chooses its name, so a slot that has to name a file gets one for each probe.
import type { Action, Value } from "../../model/action.ts";
import { isWithin } from "../../model/paths.ts";
import { eventsOf } from "../../model/trace.ts";
import { withValue } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import type { Arrival } from "./arrival.ts";
import type { Explorer } from "./explorer.ts";
import { reaches } from "./progress.ts";

const LONGEST_NAME = 255;

/** Where a lookup keeps the mark from the line, finds out whether a file or a folder of that name lets it through. */
export async function withLookup(arrival: Arrival, target: Target, explorer: Explorer): Promise<Arrival> {
  const { input, slot, form, marked } = arrival;
  if (!target.probing.readsFileNames || reaches(marked, target)) return arrival;
  const folders = [explorer.harness.config.root, explorer.harness.agentFolder];
  const missed = eventsOf(marked, "file").find(
    ({ path }) => path.includes(target.scene.mark) && folders.some((folder) => isWithin(path, folder)),
  );
  for (const lookedUp of missed ? ["", "/"].map((end) => missed.path.replace(/\/?$/, end)) : []) {
    const action = withValue(input.action, slot, form);
    const found = await explorer.play(input, { ...action, files: { ...action.files, [lookedUp]: "" } });
    if (reaches(found, target)) return { ...arrival, marked: found, lookedUp };
  }
  return arrival;
}

/** The action with a file that the value names, unless no file can be called that or it would lie outside the folder. */
export function withNamedFile(action: Action, value: Value, { lookedUp, form }: Arrival): Action {
  if (!lookedUp || typeof value !== "string" || typeof form !== "string" || /\.\.|\0/.test(value)) return action;
  const path = lookedUp.replace(form, () => value);
  const isPossible = path.split("/").every((name) => Buffer.byteLength(name) <= LONGEST_NAME);
  return isPossible ? { ...action, files: { ...action.files, [path]: "" } } : action;
}
