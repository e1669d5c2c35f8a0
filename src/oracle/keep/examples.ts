import { type Action, isRecord, type Value } from "../../model/action.ts";
import { parseJson } from "../../model/json.ts";
import { slotsOf, valueAt } from "../inputs/slots.ts";
import type { Arrival } from "../reach/arrivals.ts";
import type { Explorer } from "../reach/explorer.ts";
import { codeBlocks, objectsIn } from "../survey/documented.ts";

/**
 * What the repository shows for this very field, outside the inputs that reach the line: in a link to the same path, as
 * to a form that passes it on, or in a documented object with the same keys as the one around it.
 */
export function shownForField({ seed, slot }: Arrival, { tried, plan }: Explorer): string[] {
  if (slot.name === "") return [];
  const pathOf = (action: Action): string | undefined =>
    action.kind === "http" ? JSON.stringify(action.path) : undefined;
  const inLinks = tried
    .filter(({ seed: other }) => other.vouched && pathOf(other.action) && pathOf(other.action) === pathOf(seed.action))
    .filter(
      ({ seed: { action, reply } }) =>
        action.kind === "http" && action.method === "GET" && (reply?.status ?? 500) < 400,
    )
    .flatMap(({ seed: { action } }) =>
      slotsOf(action)
        .filter(({ name, place }) => name === slot.name && place === "query")
        .map((same) => valueAt(action, same)),
    );

  const keysOf = (value: Value | undefined): string[] => (isRecord(value) ? Object.keys(value).sort() : []);
  const around = keysOf(valueAt(seed.action, { ...slot, at: slot.at.slice(0, -1) }));
  const inObjects = (around.length > 1 ? codeBlocks(plan.project.docs) : [])
    .flatMap(objectsIn)
    .map(parseJson)
    .filter((object) => keysOf(object).join() === around.join())
    .map((object): Value | undefined => Object(object)[slot.name]);
  return [...inLinks, ...inObjects].filter((value) => typeof value === "string");
}
