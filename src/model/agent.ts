import type { CallStep, Peer, Value } from "./action.ts";
import type { Outcome } from "./outcome.ts";

/** The agent runs inside the sandbox beside the program. It takes these as its one argument. */
export interface AgentSettings {
  /** The word that every marker carries, and the name of the marker program. */
  mark: string;
  /** A private folder for the agent, from its working folder. */
  yard: string;
  /** Whether to measure processor time, which costs as much as a quick request. */
  timed?: boolean;
  /** Whether the project takes its port from `PORT`, which then comes before any other that it opens. */
  readsPort?: boolean;
  /** Programs that the project calls. Those that the machine lacks get a stand-in that prints its arguments. */
  programs: string[];
  /** Present when other services are to be stood in for. */
  certificates?: Certificates;
}

export type Certificates = Record<Peer, { key: string; cert: string }>;

/** The agent's first line. */
export interface Greeting {
  /** The package's folder. */
  folder: string;
  forbiddenPort: number;
}

/** The project's own service, or the sensor that calls into its modules. Both speak HTTP. */
export type Server = "service" | "caller";

/** One JSON line each, answered by one line that holds an `Outcome`. */
export type Order =
  | { op: "launch"; server: Server; argv: string[]; env: Record<string, string>; ready?: string; timeoutMs: number }
  | {
      op: "request";
      server: Server;
      method: string;
      target: string;
      headers: Record<string, string>;
      base64: string;
      timeoutMs: number;
      /** How long to go on watching after the reply. */
      lingerMs: number;
    }
  /** The reply's `exit-code` header has the code. Once the service is up, `FIXTRIAL_URL` is its address. */
  | { op: "run"; argv: string[]; env: Record<string, string>; input: string; timeoutMs: number }
  /** Null removes the file. */
  | { op: "write"; path: string; text: string | null; encoding?: "base64" }
  /** Makes marker files, and watches them, their folders and any link to them under `linksIn`, in place of earlier ones. */
  | { op: "plant"; files: { path: string; text: string }[]; linksIn: string[] }
  | { op: "stand-in"; port: number }
  | { op: "present"; peer: Peer };

export type Answer = Outcome;

/** A function that the caller found under a module's exports or a call's result. */
export interface Callable {
  steps: CallStep[];
  /** The start of its source text; empty for native and bound functions. */
  source: string;
  isClass: boolean;
  /** How many parameters it declares, which is all that a bound function tells. */
  arity?: number;
  /** Where the runtime can tell them, which spares reading the source. A hint is a type or a default value. */
  parameters?: { name: string; hint: string }[];
}

/** The body of the caller's reply to a call. */
export interface CallResult {
  /** `missing`: the module does not load, or has nothing to call at that path. */
  ending: "returned" | "threw" | "missing";
  value: Value;
  error: string;
  writable: boolean;
  /** Only when the request asked for them. */
  callables: Callable[];
}
