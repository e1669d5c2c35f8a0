import type { CallStep, Circumstances, Peer, Value } from "./action.ts";
import type { Trace } from "./trace.ts";

/** The agent runs inside the sandbox beside the program. It takes these as its one argument. */
export interface AgentSettings {
  /** The word that every marker carries, and the name of the marker program. */
  mark: string;
  /** A private folder for the agent, from its working folder. */
  agentFolder: string;
  /** Whether to measure processor time, which costs as much as a quick request. */
  timed?: boolean;
  /** Whether the project takes its port from `PORT`, which then comes before any other that it opens. */
  readsPort?: boolean;
  /** Programs that the project calls. Those that the machine lacks get a stand-in that prints its arguments. */
  programs: string[];
  /** Present when other services are to be stood in for. */
  certificates?: Certificates;
  /** Present when SSH servers are to be stood in for: the hosts whose key the machine knows. */
  sshHosts?: string[] | undefined;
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

/** What the sensors are told of the action under way. They find it in the file that `FIXTRIAL_BRIEFING` names. */
export interface Briefing {
  /** Whether to report what steers the search: blocks, operands, asks and missing files. */
  detailed: boolean;
  given: Record<string, Value>;
}

export interface Staging {
  briefing?: Briefing;
  /** In base64, by path. Those that are absent are made, and removed once an action no longer lists them. */
  files?: Record<string, string>;
  programs?: Circumstances["programs"];
}

/** One JSON line each, answered by one line that holds a `Trace`. */
export type Order =
  | { op: "launch"; server: Server; argv: string[]; env: Record<string, string>; ready?: string; timeoutMs: number }
  | (Staging & {
      op: "request";
      server: Server;
      /** Another port of the same program, on which the caller serves a handler. */
      port?: number | undefined;
      method: string;
      target: string;
      headers: Record<string, string>;
      base64: string;
      timeoutMs: number;
      /** How long to go on watching after the reply. */
      lingerMs: number;
    })
  /** The reply's `exit-code` header has the code. Once the service is up, `FIXTRIAL_URL` is its address. */
  | (Staging & { op: "run"; argv: string[]; env: Record<string, string>; input: string; timeoutMs: number })
  /** Null removes the file. */
  | { op: "write"; path: string; text: string | null; encoding?: "base64" }
  /** Makes marker files, and watches them, their folders and any link to them under `linksIn`, in place of earlier ones. */
  | { op: "plant"; files: { path: string; text: string }[]; linksIn: string[] }
  | { op: "stand-in"; port: number }
  | { op: "present"; peer: Peer };

export type Answer = Trace;

/** A function that the caller found under a module's exports or a call's result. */
export interface Callable {
  steps: CallStep[];
  /** The start of its source text; empty for native and bound functions. */
  source: string;
  isClass: boolean;
  /** It is a component whose template runs what its source does not show. */
  hasTemplate?: true;
  /** It answers requests: with routes of its own, or as the handler of one. */
  serves?: "application" | "handler" | undefined;
  /** The module's top-level name that the steps start from, when it is not exported. */
  unexported?: string;
  /** How many parameters it declares, which is all that a bound function tells. */
  arity?: number;
  /** Where the runtime can tell them, which spares reading the source. A hint is a type or a default value. */
  parameters?: { name: string; hint: string }[];
}

/** The last item of a test's answer, where a sensor lets its assertions run and one of them fails. */
export const FAILED_TEST = "The test fails";

/** The body of the caller's reply to a call. */
export interface CallResult {
  /** `missing`: the module does not load, or has nothing to call at that path. */
  ending: "returned" | "threw" | "missing";
  value: Value;
  /** The objects among its arguments, as it left them. */
  arguments?: Value;
  error: string;
  writable: boolean;
  /** Only when the request asked for them. */
  callables: Callable[];
  /** Whether the callback that it was given has been called. */
  calledBack?: boolean | undefined;
  /** Its promise was waited for in vain. */
  unsettled?: boolean;
  /** The call opened a server. */
  listens?: boolean;
  /** Where the result is served, when the request asked for that. */
  port?: number;
  /** The top-level statements that failed and were left out. */
  failures?: LoadFailure[];
}

export interface LoadFailure {
  file: string;
  error: string;
  /** It would fail anywhere, as a syntax error or an undefined name does. */
  certain: boolean;
}

/** What the caller of a module is told, in `FIXTRIAL_UNIT`. */
export interface UnitSettings {
  /** The repository's root, from the working folder. */
  root: string;
  /** Packages that never get a stand-in, since the fix brings them in. */
  real: string[];
  /** Whether the alert is about markup, so that components are shown by their frameworks. */
  showsComponents?: boolean;
  /** Packages that always get one, since they need a server. */
  drivers: string[];
  /** The repository's own packages, with their folders. */
  members: Record<string, string>;
}
