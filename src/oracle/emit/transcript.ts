import type { Comparison } from "../../model/oracle.ts";
import type { Witness } from "../harness/config.ts";
import { replayOf } from "../preserve/preserve.ts";

export type Play = Parameters<Witness["played"]>[0];
export type Launch = Parameters<Witness["launched"]>[0];

/** What one revision did during a search. A record's row has only the input; a test also needs its login and its effect. */
export class Transcript implements Witness {
  launch: Launch | undefined;
  readonly #plays = new Map<string, Play>();

  launched(launch: Launch): void {
    this.launch = launch;
  }

  played(play: Play): void {
    const key = JSON.stringify(replayOf(play.action));
    // Sensor events are bulky, and only those of prototypes are needed later.
    const events = play.trace.events.filter(({ type }) => type === "prototype");
    this.#plays.set(key, { ...play, trace: { ...play.trace, events, output: "" } });
  }

  find({ replay }: Comparison): Play | undefined {
    return this.#plays.get(JSON.stringify(replay));
  }
}

export interface Transcripts {
  base: Transcript;
  head: Transcript;
}
