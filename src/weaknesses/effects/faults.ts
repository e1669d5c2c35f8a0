// For weaknesses that need no hostile input: the fault is in what the program sends or sets during ordinary use.
import type { Value } from "../../model/action.ts";
import { eventsOf, type Trace, type SensorEvent } from "../../model/trace.ts";
import { distinct } from "../grammar/text.ts";
import type { Aim, Effect, Probe, Probing, Send } from "../probing.ts";

type Configured = Extract<SensorEvent, { type: "configured" }>;

export interface Inspection {
  /** For the table of a report. */
  word: string;
  /** A sentence for each fault that a trace shows. */
  faultsIn(trace: Trace, aim: Aim): string[];
  /** Why a person has to look at a trace all the same, as when the fix went too far. It outranks a fault. */
  doubtAbout?(trace: Trace, aim: Aim): string | undefined;
}

/** What is common to weaknesses whose probes choose no value for a slot. */
export const SLOTLESS = { samples: () => ["sample"], looksUp: false, slotless: true } satisfies Partial<Probing>;

/** A probe that sends the ordinary input as often as it likes. A request's one slot is then the client's address. */
export function ordinaryProbe(
  attempt: (send: (circumstances?: Parameters<Send>[1]) => Promise<Trace>) => Promise<Effect | undefined>,
): Probe {
  return {
    value: "127.0.0.1",
    exact: true,
    attempt: (send, value) => attempt((circumstances) => send(value, circumstances)),
  };
}

/** For a fault in a reply's headers, which a direct call of its handler does not show. */
export function isRequest({ via }: Aim): boolean {
  return via === "http";
}

export function doubtful(detail: string): Effect {
  return { word: "unclear", detail, doubtful: true };
}

export function inspecting(inspection: Inspection): Omit<Probing, "senses"> {
  return { ...SLOTLESS, probes: (aim) => [ordinaryProbe(async (send) => effectOf(inspection, await send(), aim))] };
}

function effectOf(inspection: Inspection, trace: Trace, aim: Aim): Effect | undefined {
  const [now, before] = [trace, aim.ordinary].map((each) => distinct(inspection.faultsIn(each, aim))) as [
    string[],
    string[],
  ];
  const doubt = inspection.doubtAbout?.(trace, aim);
  if (doubt) return doubtful(doubt);
  if (!now[0]) return undefined;
  return now.length < before.length
    ? doubtful(`${now[0]} Another fault like it is gone, so this one may belong to another alert.`)
    : { word: inspection.word, detail: now[0] };
}

export function configured(trace: Trace, kind: Configured["what"]): Configured[] {
  return eventsOf(trace, "configured").filter(({ what }) => what === kind);
}

/** For a doubt: base was seen to set something of this kind, and the fix is not. */
export function isGone(kind: Configured["what"], trace: Trace, { ordinary }: Aim): boolean {
  return configured(trace, kind).length === 0 && configured(ordinary, kind).length > 0;
}

/** Only base reports the alert's line. */
export function isOfBase(trace: Trace): boolean {
  return eventsOf(trace, "line").length > 0;
}

/** The ordinary input, while the servers that the program calls show a key that nobody vouches for. */
export function toUntrustedPeer(detail: string): Probe {
  return ordinaryProbe(async (send) => {
    const { contacts } = await send({ peer: "untrusted" });
    return contacts.some(({ secure }) => secure) ? { word: "trusts", detail } : undefined;
  });
}

/** What the program handed to the stand-ins of its packages. */
export function handedToStandIns(trace: Trace): Value[] {
  return eventsOf(trace, "stand-in").flatMap(({ given }) => given);
}
