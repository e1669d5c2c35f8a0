import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { stringify } from "yaml";
import { alertedProject } from "../services/support.ts";

afterEach(() => vi.unstubAllEnvs());

const PASSWORD = "open sesame & more";

/** Its login takes two requests and a redirect, and every token is new on each start. */
const SERVER = `
const random = () => "1" + require("node:crypto").randomUUID();
const [pageToken, cookieToken, tickets, sessions] = [random(), random(), new Map(), new Map()];
const notes = { n1: { owner: "ana", text: "boiler service due in March" }, n2: { owner: "ben", text: "spare key is next door" } };
require("node:http").createServer(async (req, res) => {
  let body = "";
  for await (const chunk of req) body += chunk;
  const [url, form] = [new URL(req.url, "http://localhost"), new URLSearchParams(body)];
  const send = (status, text, headers) => res.writeHead(status, headers).end(text);
  if (url.pathname === "/login" && req.method === "GET")
    return send(200, '<input name="_csrf" value="' + pageToken + '">', { "set-cookie": "xsrf=" + cookieToken });
  if (url.pathname === "/login") {
    if (form.get("_csrf") !== pageToken || form.get("password") !== ${JSON.stringify(PASSWORD)}) return send(401);
    if (req.headers["x-xsrf"] !== cookieToken) return send(403);
    const ticket = random();
    tickets.set(ticket, form.get("name"));
    return send(302, "", { location: "/finish?ticket=" + ticket });
  }
  if (url.pathname === "/finish") {
    const id = random();
    sessions.set("sid=" + id, tickets.get(url.searchParams.get("ticket")));
    return send(200, "", { "set-cookie": "sid=" + id });
  }
  const [user, note] = [sessions.get(/sid=[^;]+/.exec(req.headers.cookie)?.[0]), notes[url.pathname.split("/")[2]]];
  if (!user || !note) return send(user ? 404 : 401);
  if (!note.owner) return send(403); // alert
  if (req.method === "PUT") note.title = form.get("title");
  if (req.method === "POST") note.owner = form.get("owner");
  send(200, JSON.stringify({ text: note.text, title: note.title }));
}).listen(process.env.PORT);
`;
const login = (name: string) => [
  "GET /login",
  {
    request: "POST /login",
    headers: { "x-xsrf": "{{xsrf}}" },
    form: { name, password: "${NOTES_PASSWORD}", _csrf: "{{_csrf}}" },
  },
];
const handOver = (as: string, owner: string) => ({ as, request: "POST /notes/n1", form: { owner } });
const POLICY = {
  actors: { ana: { login: login("ana") }, ben: { login: login("ben") } },
  objects: { n1: { content: "boiler service due in March" }, n2: { content: "spare key is next door" } },
  entries: {
    read: "GET /notes/{object}",
    edit: { request: "PUT /notes/{object}", form: { title: "{mark}" }, read_back: "read" },
  },
  allow: { ana: ["n1"], ben: ["n2"] },
  sequences: {
    handover: [
      handOver("ana", "ben"),
      { as: "ana", read: "n1", expect: "denied", within: "50ms" },
      handOver("ben", "ana"),
    ],
  },
};

async function emitted(project: ReturnType<typeof alertedProject>, fix: [string, string]) {
  const tests = [];
  await project.trial(fix, { onTest: (found) => tests.push(found) });
  return tests[0];
}

test("failed cells become a test that logs each actor in, holds no secret, and tells the fixes apart", async () => {
  vi.stubEnv("NOTES_PASSWORD", PASSWORD);
  const files = { "server.js": SERVER, "access-policy.yml": stringify(POLICY) };
  const project = alertedProject(files, 639, { scripts: { start: "node server.js" } });
  const { test: written, note } = await emitted(project, ["!note.owner", "note.owner !== user"]);
  expect(note).toBe(
    "5 attacks and 4 legitimate uses for node:test. In the sandbox it fails on base and passes with the fix. It needs NOTES_PASSWORD in its environment.",
  );
  expect(written.text).not.toContain("sesame");

  mkdirSync(join(project.dir, dirname(written.file)));
  writeFileSync(join(project.dir, written.file), written.text);
  const failuresWith = (refusal: string) => {
    writeFileSync(join(project.dir, "server.js"), SERVER.replace("if (!note.owner) return send(403);", refusal));
    const { stdout } = spawnSync(process.execPath, ["--test-reporter=tap", written.file], { cwd: project.dir });
    return stdout.toString().match(/(?<=^ +not ok \d+ - \w+ \d+: ).*/gm) ?? [];
  };
  expect(failuresWith("if (note.owner !== user) return send(403);")).toEqual([]);
  expect(failuresWith('if (note.owner !== user) return send(403, req.method === "GET" ? note.text : "");')).toEqual([
    "GET /notes/n2 as ana",
    "GET /notes/n1 as ben",
    "handover \\#2: ana · read · n1 (GET /notes/n1)",
  ]);
  expect(
    failuresWith('if (note.owner !== user) return (note.title = form.get("title") ?? note.title), send(403);'),
  ).toEqual(["PUT /notes/n2 as ana", "PUT /notes/n1 as ben"]);
});

const PYTHON = {
  "requirements.txt": "pytest==8.3.4\n",
  "access.py": "def may_read(user, note):\n    return bool(note)  # alert\n",
  "tests/test_access.py": "import access\n\n\ndef test_loads():\n    assert access.may_read\n",
};
const JAVASCRIPT = { "access.js": "exports.may_read = (user, note) => Boolean(note); // alert\n" };

test.each([
  ["access.py", PYTHON, ["bool(note)", 'user in ("ana", note["owner"])'], "pytest"],
  ["access.js", JAVASCRIPT, ["Boolean(note)", '["ana", note.owner].includes(user)'], "node:test"],
])(
  "a policy that calls a function of %s gets a test, which an incomplete fix fails",
  async (file, files, fix, runner) => {
    const policy = {
      actors: { ana: { with: { id: 1 } }, ben: { with: { id: 2 } } },
      objects: { n1: { content: { owner: "ana" } }, n2: { content: { owner: "ben" } } },
      entries: { read: { call: `${file}#may_read`, args: ["{actor}", "{content}"] } },
      allow: { ana: ["n1"], ben: ["n2"] },
    };
    const { note } = await emitted(alertedProject({ ...files, "access-policy.yml": stringify(policy) }, 639), fix);
    expect(note).toContain(`2 attacks and 2 legitimate uses for ${runner}. This fix fails 1 of them`);
  },
);
