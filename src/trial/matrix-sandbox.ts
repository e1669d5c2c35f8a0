import { posix as path } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Program } from "../ecosystems/program.ts";
import { CALL, type Message, NoAnswer, type Send } from "../matrix/message.ts";
import type { Policy } from "../matrix/policy/schema.ts";
import { runPolicy } from "../matrix/run.ts";
import { asSpecial, type Value } from "../model/action.ts";
import type { MatrixRun } from "../model/matrix.ts";
import { eventsOf, type Trace, type Reply } from "../model/trace.ts";
import { plainConfig, type HarnessConfig } from "../oracle/harness/config.ts";
import { Session } from "../oracle/harness/session.ts";
import { callerSettings } from "../oracle/harness/unit.ts";
import { runtimeFor } from "../languages/runtimes.ts";
import { environmentFor } from "../oracle/discover/environment.ts";
import { readProject } from "../oracle/discover/project.ts";
import type { TrialContext } from "./context.ts";
import { anchorOf } from "./setup/main-package.ts";

const TIMEOUT_MS = 10_000;
/** A function that trips over its arguments has not refused anyone. */
const CRASH = /^"?(Type|Reference|Syntax|Attribute|Name|Import|ModuleNotFound)Error\b/;

interface Seen {
  /** What the service printed when it did not start. */
  startFailure: string | null;
  /** The ids of the instrumented lines that ran. */
  lines: Set<number>;
}

export type SandboxRun = MatrixRun & Seen;

/** Checks a policy against a fresh start of one revision, with some of its files replaced. */
export function runInSandbox(
  policy: Policy,
  program: Program,
  context: Pick<TrialContext, "fix" | "sandbox">,
  edits?: Map<string, string>,
): Promise<SandboxRun> {
  return onRevision(program, context, { edits }, async (send, seen) => ({
    ...(await runPolicy(policy, send)),
    ...seen,
  }));
}

/** Lends a way to send messages to a fresh start of one revision. */
export async function onRevision<Result>(
  program: Program,
  context: Pick<TrialContext, "fix" | "sandbox">,
  { edits, witness }: { edits?: Map<string, string> | undefined } & Pick<HarnessConfig, "witness">,
  work: (send: Send, seen: Seen) => Promise<Result>,
): Promise<Result> {
  const session = await Session.open({ ...(await configFor(program, context)), witness });
  const seen: Seen = { startFailure: null, lines: new Set() };
  const replyOf = (trace: Trace): Reply => {
    for (const { id } of eventsOf(trace, "line")) seen.lines.add(id);
    if (trace.ending === "unstarted") seen.startFailure ??= trace.output.slice(-2000);
    const [reply] = trace.replies;
    if (trace.ending === "unstarted") throw new NoAnswer("The service did not start");
    if (trace.ending !== "answered" || !reply) throw new NoAnswer(`There was no reply: the service ${trace.ending}`);
    return reply;
  };

  const request = async ({ body, ...message }: Message): Promise<Reply> => {
    if (!message.target.startsWith("/"))
      throw new NoAnswer("The login is on another host, which the sandbox cannot reach");
    const launched = await session.launch("service");
    for (const { id } of eventsOf(launched, "line")) seen.lines.add(id);
    if (launched.ending !== "answered") return replyOf(launched);
    const base64 = Buffer.from(body).toString("base64");
    return replyOf(
      await session.order({ op: "request", server: "service", ...message, base64, timeoutMs: TIMEOUT_MS, lingerMs: 0 }),
    );
  };

  let lacking: string | undefined;
  const call = async ({ target, body }: Message): Promise<Reply> => {
    const [file = "", name = ""] = target.split("#");
    const args = JSON.parse(body) as Value[];
    const steps = [...name.split(".").map((get) => ({ get })), { call: args }];
    const trace = await session.perform({ kind: "call", module: inPackage(program, file), steps }, { describe: true });
    if (!trace) throw new NoAnswer(`${target} cannot be called`);
    // An answer that rests on a stand-in says nothing about access.
    lacking ??=
      trace.result?.failures?.[0]?.error ?? eventsOf(trace, "import").map((event) => `${event.name} is missing`)[0];
    if (lacking) throw new NoAnswer(`${target} does not load: ${lacking}`);
    const { status, text, value = null } = replyOf(trace);
    if (status === 404) throw new NoAnswer(`${target} does not load, or is not exported: ${text}`);
    if (status !== 200) return { status: CRASH.test(text) ? 500 : 403, headers: {}, text };
    // For a call that returns nothing, the caller answers with the objects among its arguments.
    const isEcho =
      Array.isArray(value) &&
      isDeepStrictEqual(
        value.filter(Boolean),
        args.filter((each) => each && typeof each === "object"),
      );
    const isNothing = isEcho || asSpecial(value) || isDeepStrictEqual(value, []) || isDeepStrictEqual(value, {});
    return { status, headers: {}, text: JSON.stringify(isNothing ? null : value) };
  };

  try {
    for (const [file, text] of edits ?? []) await session.order({ op: "write", path: inPackage(program, file), text });
    return await work(
      inTurn((message) => (message.method === CALL ? call : request)(message)),
      seen,
    );
  } finally {
    await session.close();
  }
}

/** The files whose functions a policy calls. */
export function calledFiles({ entries }: Policy): string[] {
  return Object.values(entries).flatMap(({ call }) => call?.split("#")[0] ?? []);
}

function inPackage({ directory }: Program, file: string): string {
  return path.relative(`/${directory}`, `/${file}`);
}

/** The agent in the sandbox carries out one order at a time. */
function inTurn(send: Send): Send {
  let last: Promise<unknown> = Promise.resolve();
  return (message) => {
    const reply = last.then(() => send(message));
    last = reply.catch(() => {});
    return reply;
  };
}

async function configFor(
  program: Program,
  { fix, sandbox }: Pick<TrialContext, "fix" | "sandbox">,
): Promise<HarnessConfig> {
  const project = await readProject(fix.base, await anchorOf(fix.base, program.directory));
  const environment = {
    ...environmentFor(project, {}),
    ...callerSettings(program, { real: [], drivers: [], members: {} }),
  };
  return { ...plainConfig(sandbox, program, environment), runtime: runtimeFor(program.language) };
}
