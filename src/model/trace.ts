import * as z from "zod";
import type { Value } from "./action.ts";

/** What a sensor can be asked to watch. */
export type Sense =
  | "files"
  | "processes"
  | "sql"
  | "network"
  | "prototypes"
  | "logs"
  | "crypto"
  | "randomness"
  | "patterns"
  | "timers"
  | "time"
  | "configuration"
  | "directory"
  | "ssh"
  | "tls";

const Texts = z.record(z.string(), z.string());
const Parsed = z.custom<Value>();

export const Reply = z.object({
  /** The HTTP status. A call that returns or a command that exits 0 has 200; one that fails has 500. */
  status: z.number(),
  /** By lower-case name. Repeated headers are joined with line feeds. */
  headers: Texts,
  /** The body, a command's standard output, or a call's error. */
  text: z.string(),
  /** What a call returned, called back with, or left in its arguments. */
  value: Parsed.optional(),
  /** The objects among a call's arguments, as it left them. */
  arguments: Parsed.optional(),
  /** The size and digest of a body that is no text. */
  bytes: z.string().optional(),
});
export type Reply = z.infer<typeof Reply>;

/** A request that a test sent to the project, with its reply. */
const TestExchange = z.object({
  type: z.literal("exchange"),
  process: z.number(),
  method: z.string(),
  url: z.string(),
  headers: Texts,
  body: z.string(),
  /** The body is not UTF-8, and has one character for each byte. */
  binary: z.boolean().optional(),
  reply: Reply,
});

/** Raw reports from inside the program under test. They steer the search; markers prove most effects. */
export const SensorEvent = z.discriminatedUnion("type", [
  /** A watched line ran, with the texts that it handled. */
  z.object({ type: z.literal("line"), id: z.number(), values: z.array(z.string()), stack: z.string().optional() }),
  /** A block ran. A sensor may leave out those that it has reported for an earlier action. */
  z.object({ type: z.literal("block"), id: z.number() }),
  /** One side of a comparison, as its texts. The other side has the same id. */
  z.object({ type: z.literal("operand"), id: z.number(), texts: z.array(z.string()), asked: z.string().optional() }),
  /** The code wanted something that an input can give. */
  z.object({
    type: z.literal("ask"),
    name: z.string(),
    use: z.enum(["read", "call", "text", "list", "try", "setting", "page", "field"]),
  }),
  /** A test used one of its texts. An input can give another under this name. */
  z.object({ type: z.literal("literal"), name: z.string(), text: z.string() }),
  TestExchange,
  /** An import got a stand-in. */
  z.object({ type: z.literal("import"), name: z.string() }),
  z.object({ type: z.literal("stand-in"), name: z.string(), given: z.array(Parsed) }),
  /** A route of the running framework, with its handler's file where the framework knows it. */
  z.object({
    type: z.literal("route"),
    methods: z.array(z.string()),
    path: z.string(),
    file: z.string().optional(),
    handler: z.string().optional(),
  }),
  z.object({
    type: z.literal("file"),
    operation: z.string(),
    path: z.string(),
    writes: z.boolean(),
    missing: z.boolean().optional(),
    /** What a written file holds once the action is over. */
    content: z.string().optional(),
    isExecutable: z.boolean().optional(),
  }),
  /** `env`: the values of the variables that the program gets and its parent does not have. */
  z.object({ type: z.literal("spawn"), argv: z.array(z.string()), env: z.array(z.string()).optional() }),
  z.object({
    type: z.literal("exit"),
    stderr: z.string(),
    failed: z.boolean().optional(),
    started: z.boolean().optional(),
  }),
  /** `values`: the texts that are bound to the statement. */
  z.object({ type: z.literal("sql"), driver: z.string(), text: z.string(), values: z.array(z.string()).optional() }),
  /** A regular expression was built from a text that holds the mark. */
  z.object({ type: z.literal("pattern"), source: z.string() }),
  z.object({ type: z.literal("connect"), host: z.string(), port: z.number() }),
  /** `marked`: the data that it was given held the mark. It is absent where the sensor sees no data. */
  z.object({ type: z.literal("crypto"), primitive: z.string(), marked: z.boolean().optional() }),
  z.object({ type: z.literal("prototype"), owner: z.string(), key: z.string() }),
  /** The program set something up. The subject is a port, an algorithm, a path, an origin or a context's number. */
  z.object({
    type: z.literal("configured"),
    what: z.enum(["address", "cipher", "debugger", "key", "message", "temporary file", "tls"]),
    subject: z.string(),
    value: z.string(),
  }),
]);
export type SensorEvent = z.infer<typeof SensorEvent>;

/** What a sensor writes down while the project's own tests run. */
export const RecordedEvent = z.discriminatedUnion("type", [
  TestExchange,
  z.object({ type: z.literal("arguments"), id: z.number(), values: z.array(Parsed) }),
  z.object({ type: z.literal("environment"), variables: Texts }),
]);
export type RecordedEvent = z.infer<typeof RecordedEvent>;

/** The status with which a sensor answers in place of a service that an uncaught error would have ended. */
export const CRASHED = 599;

/** Project code can write to the files that sensors report to, so only events of a known form are kept. */
export function wellFormed<Event>(schema: z.ZodType<Event>, events: unknown[]): Event[] {
  return events.flatMap((event) => schema.safeParse(event).data ?? []);
}

/** What the agent saw from outside the program while one action ran. */
export interface Observed {
  events: SensorEvent[];
  touched: { path: string; how: "read" | "written" | "created" | "deleted" | "linked" }[];
  markerRan: boolean;
  /** Requests that arrived at the listener which nothing should call, or at a stand-in for another service. */
  contacts: { listener: "forbidden" | "stand-in"; host: string; path: string; secure: boolean }[];
  /** What the program printed. */
  output: string;
  cpuMs: number;
  /** Why an effect could have gone unseen. Such an action never counts as blocked. */
  blind?: Blindness | undefined;
}

/**
 * The agent itself was lost, the markers or the sensors' file were spoilt, reading a file leaves no trace, or the program
 * never asked for the probe.
 */
export type Blindness = "agent" | "markers" | "events" | "access times" | "unasked";

export interface Trace extends Observed {
  /** `dropped`: the connection closed without a reply, and the program lives. */
  ending: "answered" | "dropped" | "stalled" | "died" | "unstarted";
  /** The reply to the action, then those to the actions that read back what it stored. */
  replies: Reply[];
}

/** The first reply has a status under 400. */
export function succeeded({ replies }: Trace): boolean {
  return (replies[0]?.status ?? 500) < 400;
}

export function eventsOf<Type extends SensorEvent["type"]>(
  { events }: Observed,
  type: Type,
): Extract<SensorEvent, { type: Type }>[] {
  return events.filter((event): event is Extract<SensorEvent, { type: Type }> => event.type === type);
}

/** Two actions that ran one after the other, as one. */
export function merged<First extends Trace>(first: First, next: Trace): First {
  return {
    ...first,
    ending: next.ending,
    replies: [...first.replies, ...next.replies],
    events: [...first.events, ...next.events],
    touched: [...first.touched, ...next.touched],
    markerRan: first.markerRan || next.markerRan,
    contacts: [...first.contacts, ...next.contacts],
    output: first.output + next.output,
    cpuMs: first.cpuMs + next.cpuMs,
    blind: first.blind ?? next.blind,
  };
}

/** A sensor reports this many events of one kind for an action. */
const EVENTS_PER_KIND = 60;

/** Whether the action may have had more events of this type than the trace holds. */
export function isFull(trace: Trace, type: "file" | "sql" | "crypto"): boolean {
  return eventsOf(trace, type).length >= EVENTS_PER_KIND;
}

export function asksForLogin(reply: Reply | undefined): boolean {
  return reply?.status === 401 || reply?.status === 403 || /log-?in|sign-?in/i.test(reply?.headers.location ?? "");
}
