import { InputError } from "../model/errors.ts";
import { linkAfter } from "./chain.ts";
import type { Stored } from "./event.ts";
import type { Ledger } from "./ledger.ts";

export interface LedgerCheck {
  intact: boolean;
  events: number;
  /** Keep it elsewhere: a later check against it shows even a chain that was written anew. */
  head: string;
  fault: string | null;
}

/** Follows the chain from its start, and reads every record that it names. */
export async function checkLedger(ledger: Ledger, earlierHead?: string): Promise<LedgerCheck> {
  const tip = await ledger.tip();
  const fault = await firstFault(ledger, tip, earlierHead);
  return { intact: fault === null, events: tip.length, head: tip.head, fault };
}

async function firstFault(
  ledger: Ledger,
  tip: { length: number; head: string },
  earlierHead: string | undefined,
): Promise<string | null> {
  let [seq, head, anchored] = [0, "", earlierHead === undefined];
  const records = new Map<string, number>();
  for await (const row of ledger.rows(tip.length)) {
    if (row.seq !== ++seq) return `Event ${seq} was removed.`;
    head = linkAfter(head, row);
    if (head !== row.hash) return `Event ${seq} was changed after it was written.`;
    anchored ||= head === earlierHead;
    const { record } = (JSON.parse(row.event) as Stored<string, { record?: unknown }>).body;
    if (typeof record === "string") records.set(record, seq);
  }
  if (seq < tip.length) return `The events after ${seq} were removed.`;
  if (head !== tip.head) return "The chain does not end where the ledger says, so its events were replaced.";
  const [stray] = await ledger.strayRows();
  if (stray !== undefined) return `Event ${stray} was added outside the chain.`;
  if (!anchored) return `No event has the hash ${earlierHead}, so the ledger was cut short or written anew.`;

  for (const [name, event] of records) {
    try {
      if ((await ledger.document(name)) === undefined) return `The record of event ${event} was removed.`;
    } catch (error) {
      if (error instanceof InputError) return `The record of event ${event} was changed or cannot be read.`;
      throw error;
    }
  }
  return null;
}
