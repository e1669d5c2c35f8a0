import { createHash } from "node:crypto";
import type { Tables } from "./database.ts";

export type Row = Tables["fixtrial_events"];

export function sha256(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

/** Covers the stored text itself, so no later change to a schema can break an old chain. */
export function linkAfter(previous: string, { seq, type, key, recorded_at, event }: Omit<Row, "hash">): string {
  return sha256([previous, seq, type, key, recorded_at, event].join("\n"));
}
