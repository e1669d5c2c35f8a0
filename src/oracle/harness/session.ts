import { posix as path } from "node:path";
import { STILL_STARTING } from "../../model/causes.ts";
import type { StartCommand } from "../../ecosystems/program.ts";
import { quote, shell } from "../../ecosystems/shell.ts";
import {
  type Action,
  asSpecial,
  type Call,
  mapStrings,
  type Peer,
  type Request,
  type Run,
  type Value,
} from "../../model/action.ts";
import type { CallResult, Order, Server, Staging } from "../../model/agent.ts";
import { parseJson } from "../../model/json.ts";
import type { Trace } from "../../model/trace.ts";
import { textOf } from "../../weaknesses/grammar/text.ts";
import type { Probing } from "../../weaknesses/probing.ts";
import { packArchives } from "../inputs/archives.ts";
import { bytesOf, type Message, toMessage } from "../../http/wire.ts";
import { AgentLink, emptyTrace } from "./agent-link.ts";
import type { HarnessConfig } from "./config.ts";
import { StartUp } from "./start-up.ts";
import { withRepliesOfTest } from "./test.ts";
import { withPresumedLines } from "./unwatched.ts";

/** Inputs name this port. Each session turns it into that of its own forbidden listener. */
export const FORBIDDEN_PORT = 47101;

const TIMEOUT_MS = { launch: 40_000, load: 30_000, request: 4000, run: 10_000 };
const FIRST_EPHEMERAL_PORT = 32_768;
const STATUS_OF = { returned: 200, missing: 404, threw: 500 };

export interface Manner {
  /** How long to go on watching after the reply, for work that it did not wait for. */
  lingerMs?: number;
  /** Also list the functions of a call's result. */
  describe?: boolean;
  /** Have the sensors report what steers the search. */
  detailed?: boolean;
  /** The action tries this weakness, so its sender does not follow what a fix for that asks of clients. */
  probeOf?: Probing;
}

type Sending = Manner & { staging?: Staging; port?: number | undefined; timeoutMs?: number };

export type Performed = Trace & { result?: CallResult };

/** One fresh copy of a revision. Its service and its caller start when first needed. */
export class Session {
  readonly #config: HarnessConfig;
  readonly #link: AgentLink;
  readonly #startUp: StartUp;
  #peer: Peer = "public";
  readonly #launched = new Map<Server, Promise<Trace>>();
  /** The modules that the caller has loaded, and the handlers that it serves. */
  readonly #readied = new Map<string, Promise<Performed>>();
  /** Pairs of a name in inputs and what it is in this session. */
  readonly #aliases: [string, string][];

  private constructor(config: HarnessConfig, link: AgentLink, aliases: [string, string][]) {
    this.#config = config;
    this.#link = link;
    this.#startUp = new StartUp(config.setUpLines);
    this.#aliases = aliases.filter(([name, actual]) => name !== actual);
  }

  static async open(config: HarnessConfig): Promise<Session> {
    const link = await AgentLink.open(config.sandbox, config.program, config.agent, config.runtime.readable());
    const greeting = await link.greeting();
    const root = greeting
      ? path.resolve(greeting.folder, path.relative(`/${config.program.directory}`, "/"))
      : config.root;
    const session = new Session(config, link, [
      [config.root, root],
      [path.dirname(config.root), path.dirname(root)],
      [`:${FORBIDDEN_PORT}`, `:${greeting?.forbiddenPort || FORBIDDEN_PORT}`],
    ]);
    const edits = [...(config.edits ?? [])];
    await Promise.all(edits.map(([file, text]) => link.order({ op: "write", path: path.join(root, file), text })));
    return session;
  }

  close(): Promise<void> {
    return this.#link.close();
  }

  async order(order: Order): Promise<Trace> {
    const trace = await this.#link.order(order.op === "request" ? order : this.#localized(order));
    if (this.#aliases.length === 0) return trace;
    const renamed = this.#aliases.reduce(
      (text, [name, actual]) => text.replaceAll(actual, name),
      JSON.stringify(trace),
    );
    return JSON.parse(renamed) as Trace;
  }

  /** Starts the server once; later calls give the first one's trace. */
  launch(server: Server): Promise<Trace> {
    if (!this.#launched.has(server)) this.#launched.set(server, this.#launchFirst(server).then(this.#startUp.note));
    return this.#launched.get(server) as Promise<Trace>;
  }

  async isServing(): Promise<boolean> {
    const greeting = { method: "OPTIONS", target: "/", headers: {}, body: Buffer.alloc(0) };
    const { ending } = await this.#send("service", greeting, {});
    return ending !== "died" && ending !== "dropped";
  }

  /** Undefined when the action cannot be sent at all. */
  async perform(given: Action, manner: Manner): Promise<Performed | undefined> {
    const { peer = "public" } = given;
    if (peer !== this.#peer) await this.order({ op: "present", peer: (this.#peer = peer) });
    const local = this.#localized(given);
    const action = JSON.stringify(local).includes('"archive"')
      ? ((await packArchives(local as Value)) as Action)
      : local;
    const files = Object.entries(action.files ?? {}).map(([file, content]) => [
      file,
      bytesOf(content).toString("base64"),
    ]);
    const briefing = { detailed: manner.detailed ?? false, given: action.given ?? {} };
    const sending = { ...manner, staging: { briefing, files: Object.fromEntries(files), programs: action.programs } };
    if (action.kind === "run") return this.#run(action, sending);
    return action.kind === "call"
      ? this.#call(action, sending)
      : this.#startUp.addTo(await this.#request(action, sending), action);
  }

  /** Loads the module that an action calls, or serves the handler that it is sent to. */
  async load(given: Action): Promise<void> {
    const action = this.#localized(given);
    const sending = { staging: { programs: action.programs } };
    if (action.kind === "call") await this.#ready(moduleOf(action), "run", sending);
    else if (action.kind === "http" && action.mount) await this.#ready(action.mount, "serve", sending);
  }

  /** Runs a shell command in the repository's root. The reply's text has both its streams. */
  runScript(script: string, timeoutMs: number): Promise<Trace> {
    const argv = shell(`exec 2>&1; cd ${quote(this.#config.root)}\n${script}`);
    return this.order({ op: "run", argv, env: { NO_COLOR: "1", ...this.#environment({}) }, input: "", timeoutMs });
  }

  #localized<Data>(data: Data): Data {
    const rename = (text: string): string => {
      const alias = this.#aliases.find(([name]) => text.includes(name));
      return alias ? text.replaceAll(alias[0], alias[1]) : text;
    };
    return this.#aliases.length === 0 ? data : (mapStrings(data as Value, rename) as Data);
  }

  #environment(own: Record<string, string>): Record<string, string> {
    const { runtime, senses, environment, deployed, sandbox, program } = this.#config;
    // Without a network of its own, a fixed port could be taken.
    const port = sandbox.isolation === "none" ? "0" : "4310";
    const guesses = Object.entries({ ...environment, PORT: port }).filter(([name]) => !(name in program.workspace.env));
    return {
      ...Object.fromEntries(guesses),
      ...deployed,
      ...own,
      FIXTRIAL_SENSES: senses.join(),
      ...runtime.sensorEnvironment({ ...program.workspace.env, ...own }),
    };
  }

  async #launchFirst(server: Server): Promise<Trace> {
    const { program, runtime } = this.#config;
    const commands: Omit<StartCommand, "origin">[] =
      server === "service" ? program.startCommands : runtime.callerCommands(program);
    const failures: Trace[] = [];
    for (const { argv, env, ready } of commands) {
      const began = performance.now();
      const trace = await this.order({
        op: "launch",
        server,
        argv,
        env: this.#environment(env),
        ready,
        timeoutMs: TIMEOUT_MS.launch,
      });
      if (trace.ending === "answered" && server === "service") this.#tellWitness(argv, env, trace);
      if (trace.ending === "answered") return trace;
      const isSlow = performance.now() - began >= TIMEOUT_MS.launch;
      failures.push({
        ...trace,
        ending: "unstarted",
        output: trace.output + (isSlow ? `\n${STILL_STARTING}` : ""),
      });
    }
    return failures[0] ?? emptyTrace("unstarted");
  }

  #tellWitness(argv: string[], own: Record<string, string>, { replies }: Trace): void {
    const { witness, environment, deployed, program } = this.#config;
    const port = Number(replies[0]?.headers.port);
    const { PORT } = this.#environment(own);
    const isFixed = PORT === "0" ? port < FIRST_EPHEMERAL_PORT : `${port}` !== PORT;
    const guesses = Object.entries(environment).filter(([name]) => !(name in program.workspace.env));
    witness?.launched({
      argv,
      env: { ...Object.fromEntries(guesses), ...deployed, ...own },
      fixedPort: isFixed ? port : undefined,
    });
  }

  async #send(server: Server, { body, ...message }: Message, sending: Sending): Promise<Trace> {
    const launched = await this.launch(server);
    if (launched.ending !== "answered") return { ...launched, replies: [] };
    const { lingerMs = 0, timeoutMs = TIMEOUT_MS.request, port, staging } = sending;
    return this.order({
      op: "request",
      server,
      port,
      ...message,
      base64: body.toString("base64"),
      timeoutMs,
      lingerMs,
      ...staging,
    });
  }

  async #request(request: Request, sending: Sending): Promise<Trace | undefined> {
    const message = toMessage(request);
    if (!message) return undefined;
    if (!request.mount)
      return withPresumedLines(await this.#send("service", message, sending), this.#config.unwatched ?? []);
    const served = await this.#ready(request.mount, "serve", sending);
    const port = served.result?.port;
    if (port === undefined)
      return { ...emptyTrace("unstarted", served.result?.error ?? served.output), events: served.events };
    return withEarlier(served, await this.#send("caller", message, { ...sending, port }));
  }

  /** A line that runs because its module loads has not been reached by an input, so the module loads first. */
  async #call(call: Call, sending: Sending): Promise<Performed> {
    const loaded = await this.#ready(moduleOf(call), "run", sending);
    if (loaded.ending !== "answered") return loaded;
    const trace = withEarlier(loaded, await this.#ask(call, sending.describe ? "describe" : "run", sending));
    return call.test ? withRepliesOfTest(trace) : trace;
  }

  #ready(call: Call, purpose: "run" | "serve", { staging }: Sending): Promise<Performed> {
    // A module may start a program as it loads.
    const sending = { timeoutMs: TIMEOUT_MS.load, staging: { programs: staging?.programs } };
    const key = JSON.stringify([call, purpose]);
    if (!this.#readied.has(key)) this.#readied.set(key, this.#ask(call, purpose, sending).then(this.#startUp.note));
    return this.#readied.get(key) as Promise<Performed>;
  }

  async #ask(call: Call, purpose: "run" | "describe" | "serve", sending: Sending): Promise<Performed> {
    const message = {
      method: "POST",
      target: "/",
      headers: { "x-fixtrial-call": purpose },
      body: Buffer.from(JSON.stringify(call)),
    };
    const trace = await this.#send("caller", message, sending);
    const result = parseJson(trace.replies[0]?.text ?? "") as CallResult | undefined;
    if (!result) return { ...trace, replies: [] };
    return {
      ...trace,
      result,
      replies: [
        {
          status: STATUS_OF[result.ending],
          headers: {},
          text: result.error,
          value: result.value,
          arguments: result.arguments,
        },
      ],
    };
  }

  /** A file among a command's arguments is written first, and the command gets its path. */
  async #asWord(value: Value): Promise<Value> {
    const file = asSpecial(value);
    if (file?.$fixtrial !== "file") return value;
    const written = path.join(this.#config.root, "../agent/tmp", path.basename(textOf(file.name)));
    await this.order({
      op: "write",
      path: written,
      text: bytesOf(file.content).toString("base64"),
      encoding: "base64",
    });
    return written;
  }

  async #run({ env, input = "", ...run }: Run, { staging }: Sending): Promise<Trace | undefined> {
    const argv = await Promise.all(run.argv.map((word) => this.#asWord(word)));
    const text = (value: Value): string => (typeof value === "string" ? value : JSON.stringify(value));
    const settings = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, text(value)]));
    if ([...argv.map(text), ...Object.values(settings)].some((word) => word.includes("\0"))) return undefined;
    return this.order({
      op: "run",
      argv: argv.map(text),
      env: this.#environment(settings),
      input: text(input),
      timeoutMs: TIMEOUT_MS.run,
      ...staging,
    });
  }
}

function moduleOf({ module, page, globals, env, test }: Call): Call {
  return { kind: "call", module, page, globals, env, test: test && "", steps: [] };
}

/** What a module imported and which routes it made are told once, with the first action after it loaded. */
function withEarlier(loading: Trace, trace: Performed): Performed {
  const lasting = loading.events.splice(0).filter(({ type }) => type === "import" || type === "route");
  return lasting.length === 0 ? trace : { ...trace, events: [...lasting, ...trace.events] };
}
