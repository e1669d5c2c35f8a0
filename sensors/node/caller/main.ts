// A loopback server through which the oracle calls the project's modules and mounts its handlers.
import http from "node:http";
import { json } from "node:stream/consumers";
import type { Call } from "../../../src/model/action.ts";
import type { CallResult } from "../../../src/model/agent.ts";
import { callablesOf } from "./callables.ts";
import { Invocation, Missing } from "./invocation.ts";
import { mount } from "./mount.ts";
import { plainValue } from "../values.ts";

let current: Invocation | undefined;

async function answerCall(call: Call, describe: boolean): Promise<CallResult> {
  const invocation = (current = new Invocation(call));
  const blank = { value: null, error: "", writable: false, callables: [] };
  try {
    const result = await invocation.run();
    return {
      ...blank,
      ending: "returned",
      value: plainValue(invocation.answer(result)),
      writable: typeof Object(result).write === "function" && typeof Object(result).end === "function",
      callables: describe ? callablesOf(result) : [],
    };
  } catch (error) {
    return {
      ...blank,
      ending: error instanceof Missing ? "missing" : "threw",
      error: JSON.stringify(plainValue(error)),
    };
  }
}

const server = http.createServer({ maxHeaderSize: 1 << 18 }, (request, response) => {
  const { "x-fixtrial-call": asked, "x-fixtrial-mount": mounted } = request.headers;
  if (asked) {
    void json(request).then(async (call) => {
      const result = await answerCall(call as Call, asked === "describe");
      response.writeHead(200).end(JSON.stringify(result));
    });
  } else if (typeof mounted === "string") {
    current = new Invocation(JSON.parse(Buffer.from(mounted, "base64").toString()) as Call, request, response);
    void mount(current, mounted, request, response);
  } else {
    response.writeHead(404).end();
  }
});

// What a library throws later, or its wish to exit, belongs to the call and must not end the caller.
process.on("uncaughtException", (error) => current?.fail(error));
process.on("unhandledRejection", (error) => current?.fail(error));
process.exit = (code) => {
  throw new Error(`exit ${code}`);
};
server.listen(0, "127.0.0.1");
