import { randomUUID } from "node:crypto";
import type * as z from "zod";
import { digestOf } from "../model/digest.ts";

/** An event on its way into the ledger. */
export interface Entry {
  type: string;
  version: number;
  /** The ledger holds one event for each key. */
  key: string;
  at: string | undefined;
  body: unknown;
}

export interface Stored<Type extends string = string, Body = unknown> {
  seq: number;
  type: Type;
  version: number;
  /** When it happened, which for an imported event is before it was recorded. */
  at: string;
  body: Body;
}

export interface EntryOptions {
  /** What identifies the event: appending it again then changes nothing. Without it, every entry is new. */
  once?: unknown;
  /** Defaults to the time of appending. */
  at?: string;
}

export interface EventType<Type extends string = string, Schema extends z.ZodType = z.ZodType> {
  type: Type;
  version: number;
  keyOf(once: unknown): string;
  entry(body: z.input<Schema>, options?: EntryOptions): Entry & { body: z.output<Schema> };
}

export type StoredOf<Kind> = Kind extends EventType<infer Type, infer Schema> ? Stored<Type, z.output<Schema>> : never;

/**
 * A kind of event. Any folder may define its own: the ledger chains them all, and a reader sees only those that it
 * asks for. Stored bodies are never rewritten, so a schema may only gain optional fields. Raise `version` when an
 * older release would misread the new bodies; it then asks to be updated.
 */
export function defineEvent<const Type extends string, Schema extends z.ZodType>(
  type: Type,
  schema: Schema,
  version = 1,
): EventType<Type, Schema> {
  const keyOf = (once: unknown): string => digestOf([type, once]).slice(0, 32);
  return {
    type,
    version,
    keyOf,
    entry: (body, { once = randomUUID(), at } = {}) => ({
      type,
      version,
      key: keyOf(once),
      at,
      body: schema.parse(body),
    }),
  };
}
