import type { Request } from "../../model/action.ts";
import { eventsOf, type Trace, type SensorEvent } from "../../model/trace.ts";

/** A line that sets the program up, and whether a request's trace shows what it set. */
export interface SetUpLine {
  id: number;
  shows: (trace: Trace, request: Request) => boolean;
}

/** What one process did as it started, which holds for every request that it serves. */
export class StartUp {
  readonly #lines: SetUpLine[];
  readonly #ran = new Set<number>();
  readonly #configured: SensorEvent[] = [];

  constructor(lines: SetUpLine[] = []) {
    this.#lines = lines;
  }

  /** Takes the trace of a launch, or of loading a module. */
  readonly note = <Started extends Trace>(trace: Started): Started => {
    for (const { id } of eventsOf(trace, "line")) this.#ran.add(id);
    this.#configured.push(...eventsOf(trace, "configured"));
    return trace;
  };

  addTo(trace: Trace | undefined, request: Request): Trace | undefined {
    if (!trace || this.#lines.length === 0) return trace;
    const lines = this.#lines
      .filter(({ id, shows }) => this.#ran.has(id) && shows(trace, request))
      .map(({ id }) => ({ type: "line" as const, id, values: [] }));
    return { ...trace, events: [...this.#configured, ...lines, ...trace.events] };
  }
}
