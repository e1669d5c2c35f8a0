import { succeeded, type Trace } from "../model/trace.ts";
import { isRequest, ordinaryProbe, SLOTLESS } from "./effects/faults.ts";
import { answerOf } from "./effects/outputs.ts";
import { pageAt, pathsIn } from "./grammar/pages.ts";
import type { Aim, Probe } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

export const routeCase: Weakness = {
  id: "route-case",
  title: "Guard that minds the case of a path",
  subtle: true,
  repairRate: null,
  probing: {
    ...SLOTLESS,
    isPerLanguage: true,
    senses: [],
    concerns: isRequest,
    showsSetUp: succeeded,
    probes,
  },
};

/** A router takes a path in any case, and a pattern in front of it may take only one. */
function probes(aim: Aim): Probe[] {
  const { mark } = aim;
  return pathsIn(aim).flatMap((route) => {
    const path = route.replace(/:\w+/g, "1").split("/").filter(Boolean);
    const respellings = path.flatMap((segment, at) =>
      [segment.toUpperCase(), segment.replace(/[a-z]$/, (letter) => letter.toUpperCase())].map((other) =>
        path.with(at, other),
      ),
    );
    return respellings.map((respelt) => ({
      ...ordinaryProbe(async (send) => {
        const at = (other: string[]): Promise<Trace> => send({ address: { path: other, query: {} } });
        const [trace, guarded] = [await send(), (await at(path)).replies[0]?.status ?? 0];
        const isOpen = Number(trace.replies[0]?.status) < 300 && [302, 303, 401, 403].includes(guarded);
        // A page that answers every path is not the guarded one.
        return isOpen && answerOf(trace) !== answerOf(await at([mark]))
          ? { word: "served", detail: `${route} is refused with ${guarded}, and served in another case.` }
          : undefined;
      }),
      request: { ...pageAt(respelt), cookies: {} },
    }));
  });
}
