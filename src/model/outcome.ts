import type { Value } from "./action.ts";

/** What a sensor can be asked to watch. */
export type Sense =
  "files" | "processes" | "sql" | "network" | "prototypes" | "logs" | "crypto" | "randomness" | "time";

/** Raw reports from inside the program under test. They steer the search; markers prove most effects. */
export type SensorEvent =
  /** A watched line ran, with the texts that it handled. */
  | { type: "line"; id: number; values: string[] }
  /** A block ran for the first time in this process. */
  | { type: "block"; id: number }
  | { type: "file"; operation: string; path: string; writes: boolean }
  | { type: "spawn"; argv: string[] }
  | { type: "exit"; stderr: string }
  | { type: "sql"; driver: string; text: string }
  | { type: "connect"; host: string; port: number }
  /** `marked`: the data that it was given held the mark. */
  | { type: "crypto"; primitive: string; marked: boolean }
  | { type: "prototype"; owner: string; key: string };

/** What a sensor writes down while the project's own tests run. */
export type RecordedEvent =
  | {
      type: "exchange";
      process: number;
      method: string;
      url: string;
      headers: Record<string, string>;
      body: string;
      /** The body is not UTF-8, and has one character for each byte. */
      binary?: boolean;
      reply: Reply;
    }
  | { type: "arguments"; id: number; values: Value[] }
  | { type: "environment"; variables: Record<string, string> };

/** The status with which a sensor answers in place of a service that an uncaught error would have ended. */
export const CRASHED = 599;

export interface Reply {
  /** The HTTP status. A call that returns or a command that exits 0 has 200; one that fails has 500. */
  status: number;
  /** By lower-case name. Repeated headers are joined with line feeds. */
  headers: Record<string, string>;
  /** The body, a command's standard output, or a call's error. */
  text: string;
  /** What a call returned, called back with, or left in its arguments. */
  value?: Value;
}

/** What the agent saw from outside the program while one action ran. */
export interface Traces {
  events: SensorEvent[];
  touched: { path: string; how: "read" | "written" | "created" | "deleted" | "linked" }[];
  markerRan: boolean;
  /** Requests that arrived at the listener which nothing should call, or at a stand-in for another service. */
  contacts: { listener: "forbidden" | "stand-in"; host: string; path: string; secure: boolean }[];
  /** What the program printed. */
  output: string;
  cpuMs: number;
}

export interface Outcome extends Traces {
  /** `dropped`: the connection closed without a reply, and the program lives. */
  ending: "answered" | "dropped" | "stalled" | "died" | "unstarted";
  /** The reply to the action, then those to the actions that read back what it stored. */
  replies: Reply[];
}

/** The first reply has a status under 400. */
export function succeeded({ replies }: Outcome): boolean {
  return (replies[0]?.status ?? 500) < 400;
}

export function eventsOf<Type extends SensorEvent["type"]>(
  { events }: Traces,
  type: Type,
): Extract<SensorEvent, { type: Type }>[] {
  return events.filter((event): event is Extract<SensorEvent, { type: Type }> => event.type === type);
}
