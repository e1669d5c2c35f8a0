import { isRecord, type Value } from "../model/action.ts";
import { eventsOf, type Trace } from "../model/trace.ts";
import { inspecting } from "./effects/faults.ts";
import type { Weakness } from "./weakness.ts";

const UNSAFE = { webSecurity: false, allowRunningInsecureContent: true };

export const windowSetting: Weakness = {
  id: "window-setting",
  title: "Unsafe setting of an Electron window",
  subtle: false,
  repairRate: null,
  probing: {
    ...inspecting({
      word: "unsafe",
      faultsIn: (trace) =>
        windowsOf(trace).flatMap(({ webPreferences }) =>
          Object.entries(UNSAFE).flatMap(([name, value]) =>
            isRecord(webPreferences) && webPreferences[name] === value
              ? `A window is opened with ${name} set to ${value}.`
              : [],
          ),
        ),
      doubtAbout: (trace, { ordinary }) =>
        windowsOf(trace).length < windowsOf(ordinary).length ? "A window is no longer opened." : undefined,
    }),
    isPerLanguage: true,
    senses: [],
    needsStandIns: true,
  },
};

/** The options of each window or view. */
function windowsOf(trace: Trace): Record<string, Value>[] {
  return eventsOf(trace, "stand-in")
    .filter(({ name }) => /^electron.*\.(Browser(Window|View)|WebContentsView)$/.test(name))
    .map(({ given: [options] }) => (isRecord(options) ? options : {}));
}
