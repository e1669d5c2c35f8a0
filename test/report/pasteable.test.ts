import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { toMessage } from "../../src/http/wire.ts";
import { displayAction } from "../../src/oracle/inputs/display.ts";
import { pasteable } from "../../src/report/pasteable.ts";
import { makeRepository } from "../support/repository.ts";

const run = promisify(execFile);
const GET = {
  kind: "http",
  method: "GET",
  path: ["files"],
  query: {},
  headers: {},
  cookies: {},
  encoding: "none",
  body: null,
};
const post = (encoding, body) => ({ ...GET, method: "POST", encoding, body });
const verbatim = (text) => ({ $fixtrial: "verbatim", text });
const HOSTILE = 'it\'s "$(echo marker)" `echo marker` 100%s \\n é';

test.each([
  [
    "dot segments and brackets",
    { ...GET, path: ["files", "..", "marker"], query: { name: { a: verbatim("{1,2}'") } } },
  ],
  ["a fragment in the target", { ...GET, path: [verbatim("a#b")] }],
  ["headers", { ...GET, headers: { "x-name": "it's $HOME", "x-empty": "" } }],
  ["a form", post("form", { name: HOSTILE })],
  ["JSON", post("json", { name: HOSTILE })],
  ["text that starts like a file's name", post("text", "@marker")],
  ["an upload", post("multipart", { photo: { $fixtrial: "file", name: "../marker", content: "a\0b" } })],
])("the curl command for %s sends the same request", async (_, replay) => {
  let received;
  const server = createServer(async (request, response) => {
    received = { method: request.method, target: request.url, headers: request.headers, body: await buffer(request) };
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const env = { PATH: process.env.PATH, PORT: `${server.address().port}` };
  await run("sh", ["-c", pasteable({ replay }, "javascript")], { env });
  expect(received).toMatchObject(toMessage(replay));
});

test.each([
  ["javascript", "lib/greet.js", "exports.greet = (name) => process.stdout.write(name);", [process.execPath, "-e"]],
  ["python", "lib/greet.py", 'def greet(name):\n    print(name, end="")\n', ["python3", "-c"]],
])("a call runs as it is written in %s", async (language, module, source, [program, flag]) => {
  const replay = { kind: "call", module, steps: [{ get: "greet" }, { call: [HOSTILE] }] };
  const { dir } = makeRepository({ [module]: source });
  expect((await run(program, [flag, pasteable({ replay }, language)], { cwd: dir })).stdout).toBe(HOSTILE);
});

test.each([
  post("text", { $fixtrial: "archive", format: "zip", entries: [] }),
  { kind: "call", module: "a.js", unexported: "hidden", steps: [{ call: [] }] },
  { kind: "call", module: "a.js", steps: [{ call: [{ $fixtrial: "folder" }] }] },
  { kind: "http" },
  { cell: "ana · read · n1" },
])("nothing is offered for %j", (replay) => {
  expect(pasteable({ replay }, "javascript")).toBeUndefined();
});

test("a form post is shown as a form", () => {
  expect(displayAction(post("form", { item: "red kale", count: 2 }))).toBe("POST /files item=red%20kale&count=2");
});
