import { describe, expect, test } from "vitest";
import { readRun } from "../../src/oracle/command/reading.ts";
import { ownFiles } from "../../src/oracle/command/own-files.ts";
import { makeFix } from "../support/repository.ts";
import { alertedProject, suggestedIn } from "./support.ts";

/** A shell script, for which there is no built-in oracle. */
const SHOW = {
  "show.sh": 'cat "pages/$1" # alert\n',
  "pages/home": "Welcome\n",
  "private/marker": "marker\n",
  "checks/escape.sh": "! sh show.sh ../private/marker | grep -q marker\n",
};
const COMMANDS = { security: "sh checks/escape.sh", legitimate: "sh show.sh home | grep -q Welcome" };

describe("commands for a language that the search cannot run", () => {
  const project = alertedProject(SHOW, 22);
  const sound: [string, string] = ["$1", "${1##*/}"];

  test("the suggested configuration decides it", async () => {
    const first = await project.trial(sound);
    expect(first.verdict).toBe("needs_review");
    const yaml = suggestedIn(first.next_step)
      .replace("COMMAND", COMMANDS.security)
      .replace("COMMAND", COMMANDS.legitimate);
    project.commit({ "fixtrial.yml": yaml });
    expect(await project.trial(sound)).toMatchObject({ verdict: "accepted", oracle: { method: "command" } });
  });

  test("a fix that edits the check is judged by base's", async () => {
    const attempt = await project.trial({ "show.sh": 'cat "./pages/$1"\n', "checks/escape.sh": "true\n" });
    expect(attempt).toMatchObject({ verdict: "rejected", failure_class: "semantic_incomplete" });
  });

  test("a fix that refuses everything is an overcorrection", async () => {
    expect(await project.trial(["cat", "exit 1; cat"])).toMatchObject({ failure_class: "overcorrection" });
  });

  test.each([
    [{ ...COMMANDS, security: "node checks/missing.js" }, "The security command crashed on base"],
    [{ ...COMMANDS, security: "true" }, "The security command passes on base"],
    [{ security: COMMANDS.security }, "nothing shows that ordinary use still works"],
    [{ ...COMMANDS, for: "xss" }, "The built-in oracle cannot run show.sh"],
  ])("%j decides nothing", async (oracle, reason) => {
    project.commit({ "fixtrial.yml": JSON.stringify({ oracle }) });
    expect(await project.trial(sound)).toMatchObject({
      verdict: "needs_review",
      reason: expect.stringContaining(reason),
    });
  });
});

/** Keeps a visitor's pages in Redis, and shows them as they came. */
const PAGES = {
  "server.js": `const net = require("node:net");
const redis = (...words) => new Promise((resolve) => {
  const socket = net.connect(new URL(process.env.CACHE).port, "127.0.0.1");
  socket.write("*" + words.length + "\\r\\n" + words.map((word) => "$" + Buffer.byteLength(word) + "\\r\\n" + word + "\\r\\n").join(""));
  socket.once("data", (data) => resolve(String(data).split("\\r\\n")[1], socket.end()));
});
require("node:http").createServer(async (req, res) => {
  const name = new URL(req.url, "http://localhost").searchParams.get("name") ?? "";
  const greeting = await redis("GET", "greeting");
  res.setHeader("content-type", "text/html");
  res.end("<p>" + greeting + " " + name + "</p>"); // alert
}).listen(8123);
`,
  "checks/script.js": `fetch(process.env.FIXTRIAL_URL + "/?name=<script>").then((reply) => reply.text())
  .then((page) => require("node:assert").doesNotMatch(page, /<script>/));
`,
  "fixtrial.yml": `services: [redis]
service:
  seed: redis-cli set greeting Hello
  start: node server.js
  ready: /
  env: { CACHE: "\${REDIS_URL}" }
  requests: [GET /?name=Ada]
oracle:
  security: node checks/script.js
  legitimate: curl -s "$FIXTRIAL_URL/?name=Ada" | grep -q "Hello Ada"
`,
};

test("on a service with Redis, the search rejects a fix that the user's command passes", async () => {
  const attempt = await alertedProject(PAGES, 79).trial(["+ name +", '+ name.replaceAll("<script>", "") +']);
  expect(attempt).toMatchObject({ verdict: "rejected", failure_class: "semantic_incomplete" });
  expect(attempt.oracle.stopped[0]).toMatchObject({ input: "node checks/script.js", base: "exit 1", head: "exit 0" });
  expect(attempt.oracle.kept[0].input).toMatch(/^curl/);
  expect(attempt.oracle.open[0]).toMatchObject({ head: "script" });
});

test.each([
  ["failed", 1, "the marker was read"],
  ["failed", 2, "AssertionError: leaked\n    at check (a.js:1:1)"],
  ["failed", 1, 'Traceback (most recent call last):\n  File "a.py"\nAssertionError'],
  ["crashed", 1, "TypeError: x is not a function\n    at check (a.js:1:1)"],
  ["crashed", 1, 'Traceback (most recent call last):\n  File "a.py"\nKeyError: 1'],
  ["crashed", 1, "curl: (7) Failed to connect to localhost"],
  ["crashed", 2, "grep: pages: No such file or directory"],
  ["unfinished", 127, "sh: ruby: not found"],
  ["unfinished", null, ""],
])("a command has %s when it exits with %s after %j", (result, code, text) => {
  const outcome = { ending: "answered", replies: [{ headers: { "exit-code": `${code}` }, text }], output: "" };
  expect(readRun(outcome).result).toBe(result);
});

test("an oracle's files come from base, and the code under trial never does", async () => {
  const names = ["src/app.js", "src/guard.js", "checks/run.js", "checks/helper.js", "test/a.test.js", "data/list"];
  const fix = await makeFix(
    {
      "package.json": '{"scripts":{"check":"node checks/run.js src/app.js"}}',
      ...Object.fromEntries(names.map((name) => [name, "base"])),
    },
    Object.fromEntries([...names, "checks/added.js"].map((name) => [name, "head"])),
  );
  const oracle = { security: "npm run check", files: ["data/*"] };
  const { files } = await ownFiles(oracle, [{ file: "src/app.js", flow: [] }], fix, {
    startCommands: [],
    directory: "",
  });
  expect(Object.fromEntries(files)).toEqual({
    ...Object.fromEntries(names.slice(2).map((name) => [name, "base"])),
    "checks/added.js": null,
  });
});

test("a fix in a file that the command runs is not undone, and needs a word from the user", async () => {
  const oracle = { security: "! sh cli.sh ../private/marker | grep -q marker", legitimate: "sh cli.sh home" };
  const project = alertedProject(
    { ...SHOW, "cli.sh": 'sh show.sh "$1"\n', "fixtrial.yml": JSON.stringify({ oracle }) },
    22,
  );
  const attempt = await project.trial({ "cli.sh": 'sh show.sh "${1##*/}"\n' });
  expect(attempt).toMatchObject({ verdict: "needs_review", oracle: { open: [], gaps: [{ kind: "doubtful" }] } });
});
