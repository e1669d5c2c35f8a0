import { eventsOf, type Outcome, type SensorEvent } from "../../model/outcome.ts";

/** A line that sets the program up, and whether a request's outcome shows what it set. */
export interface SetUpLine {
  id: number;
  shows: (outcome: Outcome) => boolean;
}

/** What one process did as it started, which holds for every request that it serves. */
export class StartUp {
  readonly #lines: SetUpLine[];
  readonly #ran = new Set<number>();
  readonly #configured: SensorEvent[] = [];

  constructor(lines: SetUpLine[] = []) {
    this.#lines = lines;
  }

  /** Takes the outcome of a launch, or of loading a module. */
  readonly note = <Started extends Outcome>(outcome: Started): Started => {
    for (const { id } of eventsOf(outcome, "line")) this.#ran.add(id);
    this.#configured.push(...eventsOf(outcome, "configured"));
    return outcome;
  };

  addTo(outcome: Outcome | undefined): Outcome | undefined {
    if (!outcome || this.#lines.length === 0) return outcome;
    const lines = this.#lines
      .filter(({ id, shows }) => this.#ran.has(id) && shows(outcome))
      .map(({ id }) => ({ type: "line" as const, id, values: [] }));
    return { ...outcome, events: [...this.#configured, ...lines, ...outcome.events] };
  }
}
