import { basename, dirname } from "node:path";
import { readWithin } from "../../ecosystems/files.ts";
import { type Action, isRecord, type Value } from "../../model/action.ts";
import { parseJson } from "../../model/json.ts";
import { RecordedEvent, wellFormed } from "../../model/trace.ts";
import { bytes } from "../../weaknesses/grammar/payloads.ts";
import { distinct } from "../../weaknesses/grammar/text.ts";
import { parseRequest } from "../../http/requests.ts";
import type { Exchange } from "../inputs/input.ts";
import type { OraclePlan } from "../plan.ts";
import type { CallExample } from "./call-examples.ts";

/** What base's tests did while they ran. */
export interface Recorded {
  exchanges: Exchange[];
  calls: CallExample[];
  environment: Record<string, string>;
}

export const NOTHING_RECORDED: Recorded = { exchanges: [], calls: [], environment: {} };

const MAX_EXCHANGES = 300;

export async function readRecording({ recordingFile, instrumenter }: OraclePlan): Promise<Recorded> {
  // The tests could have left a link there, or any amount.
  const text = (await readWithin(dirname(recordingFile), basename(recordingFile))) ?? "";
  const events = wellFormed(RecordedEvent, text.split("\n").map(parseJson));

  const sequences = new Map<number, Exchange[]>();
  for (const event of events.filter((candidate) => candidate.type === "exchange")) {
    const sequence = sequences.get(event.process) ?? [];
    sequences.set(event.process, sequence);
    const request = parseRequest(event.method, event.url, event.headers, event.body);
    sequence.push({ action: event.binary ? { ...request, body: asBytes(request.body) } : request, reply: event.reply });
  }
  // Test files run side by side, so their order is made up again from their content.
  const key = (sequence: Exchange[]): string =>
    sequence
      .map(({ action }) => (action.kind === "http" ? `${action.method} ${JSON.stringify(action.path[0])}` : ""))
      .join();
  const calls = events.flatMap((event): CallExample[] =>
    event.type === "arguments"
      ? [
          {
            name: instrumenter.blocks[event.id]?.name ?? "?",
            values: event.values,
            origin: "recorded in the tests",
            standing: "established",
          },
        ]
      : [],
  );
  return {
    exchanges: [...sequences.values()]
      .sort((a, b) => key(a).localeCompare(key(b)))
      .flat()
      .slice(0, MAX_EXCHANGES),
    calls: distinct(calls).sort(
      (a, b) =>
        JSON.stringify(a).length - JSON.stringify(b).length || JSON.stringify(a).localeCompare(JSON.stringify(b)),
    ),
    environment: Object.assign({}, ...events.map((event) => (event.type === "environment" ? event.variables : {}))),
  };
}

/** The parts of a binary body that are no text. */
function asBytes(value: Value): Value {
  if (isRecord(value)) return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, asBytes(part)]));
  return typeof value === "string" && /[\x80-\xff]/.test(value) ? bytes(Buffer.from(value, "latin1")) : value;
}

/** The port of a server that a test opened is gone with that test. */
export function namesTestServer(action: Action): boolean {
  return /\/\/(localhost|127\.0\.0\.1):\d{5}/.test(JSON.stringify(action));
}
