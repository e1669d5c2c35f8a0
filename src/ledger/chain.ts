import { sha256 } from "../model/digest.ts";
import type { Tables } from "./database.ts";

export type Row = Tables["fixtrial_events"];

/** Covers the stored text itself, so no later change to a schema can break an old chain. */
export function linkAfter(previous: string, { seq, type, key, recorded_at, event }: Omit<Row, "hash">): string {
  return sha256([previous, seq, type, key, recorded_at, event].join("\n"));
}
