// A loopback server through which the oracle calls the project's modules and has their handlers served.
import { subscribe } from "node:diagnostics_channel";
import http from "node:http";
import { json } from "node:stream/consumers";
import type { Call } from "../../../src/model/action.ts";
import type { Callable, CallResult } from "../../../src/model/agent.ts";
import { briefing, followActions } from "../report.ts";
import { plainValue } from "../values.ts";
import { callablesOf } from "./callables.ts";
import { Missing, Unsettled } from "./errors.ts";
import { Invocation } from "./invocation.ts";
import { failures } from "./modules.ts";
import { serve } from "./serve.ts";
import { adaptProcess, listenOnLoopback } from "./surroundings.ts";

let current: Invocation | undefined;
let unanswered: http.ServerResponse | undefined;

/** What a call gives, and for a bare module also what it keeps to itself. */
function describe(invocation: Invocation, call: Call, result: unknown): Callable[] {
  const seen = new Set<unknown>();
  const exported = callablesOf(result, seen);
  const own = call.steps.length === 0 && !call.unexported ? (invocation.loaded?.unexported() ?? {}) : {};
  return [
    ...exported,
    ...Object.entries(own).flatMap(([unexported, value]) =>
      callablesOf(value, seen).map((callable) => ({ ...callable, unexported })),
    ),
  ];
}

async function answerCall(call: Call, purpose: string): Promise<CallResult> {
  const invocation = (current = new Invocation(call));
  const blank = { value: null, error: "", writable: false, callables: [] };
  try {
    if (purpose === "serve") {
      const port = await serve(invocation, (request, response) => (current = new Invocation(call, request, response)));
      return { ...blank, ending: "returned", port };
    }
    const [result] = await invocation.run();
    return {
      ...blank,
      ending: "returned",
      value: plainValue(invocation.answer(result)),
      arguments: briefing.detailed ? plainValue(invocation.changeable) : null,
      writable: typeof Object(result).write === "function" && typeof Object(result).end === "function",
      callables: purpose === "describe" ? describe(invocation, call, result) : [],
      calledBack: invocation.calledBack,
      listens: (invocation.server ?? invocation.application) !== undefined,
    };
  } catch (error) {
    if (Object(error).exitCode === 0) return { ...blank, ending: "returned" };
    const ending = error instanceof Missing ? "missing" : "threw";
    const { calledBack } = invocation;
    return {
      ...blank,
      ending,
      error: JSON.stringify(plainValue(error)),
      calledBack,
      unsettled: error instanceof Unsettled,
    };
  }
}

const server = http.createServer((request, response) => {
  const purpose = request.headers["x-fixtrial-call"];
  unanswered = undefined;
  if (typeof purpose !== "string") return void response.writeHead(404).end();
  void json(request).then(async (call) => {
    const result = await answerCall(call as Call, purpose);
    const loading = purpose === "run" ? {} : { failures };
    response.writeHead(200).end(JSON.stringify({ ...result, ...loading }));
  });
});

/** What a library throws later belongs to the call or the request under way, and must not end the caller. */
function fail(error: unknown): void {
  current?.fail(error);
  if (!unanswered || unanswered.writableEnded) return;
  if (unanswered.headersSent) unanswered.destroy();
  else unanswered.writeHead(500).end();
}

subscribe(
  "http.server.request.start",
  (message) => (unanswered = (message as { response: http.ServerResponse }).response),
);
process.on("uncaughtException", fail).on("unhandledRejection", fail);
followActions();
listenOnLoopback(server);
adaptProcess();
