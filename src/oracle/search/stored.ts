import type { Action, Request } from "../../model/action.ts";
import { firstOfEach } from "../../model/groups.ts";
import { succeeded } from "../../model/trace.ts";
import { targetOf } from "../../http/wire.ts";
import { distinct } from "../../weaknesses/grammar/text.ts";
import { numbered } from "../harness/harness.ts";
import { displayAction, displaySlot } from "../inputs/display.ts";
import { keyOf } from "../inputs/keys.ts";
import { type Slot, slotsOf } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import type { Arrival } from "./arrival.ts";
import { fieldsSought } from "./asks.ts";
import { Explorer, isHeavy, type Tried } from "./explorer.ts";
import { follow, repeatable } from "./follow.ts";
import { reaches } from "./progress.ts";
import { trimmed } from "./trim.ts";

const MAX = { writes: 8, readers: 4, slots: 30 };

/** A value that one request stores and another brings to the line. */
export async function storedArrivals(
  reaching: Tried[],
  target: Target,
  explorer: Explorer,
  moreSlots: (action: Action) => Slot[],
): Promise<Arrival[]> {
  const isWrite = ({ input: { action } }: Tried): boolean =>
    action.kind === "http" && /^(POST|PUT|PATCH)$/.test(action.method);
  const readers = reaching.filter(({ input }) => input.action.kind === "http");
  const writes = explorer.tried.filter(
    (tried) => isWrite(tried) && !isHeavy(tried.trace) && succeeded(tried.trace) && !reaches(tried.trace, target),
  );
  const arrivals: Arrival[] = [];
  let count = 0;
  for (const write of readers.length > 0
    ? explorer.coverageOf(target).atMost(
        firstOfEach(writes, ({ input }) => keyOf(input.action)),
        MAX.writes,
        "search",
        ({ input }) => displayAction(input.action),
      )
    : []) {
    const stored = await repeatable(await trimmed(write, explorer), explorer);
    // A reader that names what this write made is the likeliest to show it.
    const namesIt = ({ input }: Tried): number =>
      Number(
        (input.action as Request).path
          .slice(-2)
          .some((segment) => JSON.stringify(stored.reply).includes(`${segment as string}`)),
      );
    const ranked = distinct(readers.toSorted((a, b) => namesIt(b) - namesIt(a)).map(({ input }) => input.action));
    // Beside the page that it points to, those of other items would only add their own words.
    const own = ranked.find((reader) => targetOf(reader as Request) === stored.reply?.headers.location);
    const chosen = (own ? [own, ...ranked.filter((reader) => keyOf(reader) !== keyOf(own))] : ranked).slice(
      0,
      MAX.readers,
    );
    const setup = [
      ...new Set([
        ...stored.setup,
        ...readers.filter(({ input }) => chosen.includes(input.action)).flatMap(({ input }) => input.setup),
      ]),
    ];
    const input = { ...stored, setup, readBack: chosen };
    const ordinary = await explorer.play(input);
    const absent = [...fieldsSought(input.action, write.trace), ...moreSlots(input.action)].filter(
      ({ place }) => place === "body",
    );
    const slots = firstOfEach(
      [...slotsOf(input.action).filter(({ place }) => place !== "path-tail"), ...absent],
      ({ at }) => at.join(),
    );
    for (const slot of explorer
      .coverageOf(target)
      .atMost(slots, MAX.slots, "search", (cut) => displaySlot(input.action, cut))) {
      // Each slot gets a mark of its own, since the earlier ones are still stored.
      arrivals.push(...(await follow(input, slot, ordinary, target, explorer, numbered("z", count++))));
    }
  }
  return arrivals;
}
