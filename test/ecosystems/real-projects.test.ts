// What real projects do that a tidy fixture does not.
import { expect, test } from "vitest";
import { requestOf } from "../../src/oracle/recipe/examples.ts";
import { check, json, statuses } from "../support/checks.ts";
import { fixtrial } from "../support/cli.ts";
import { makeRepository } from "../support/repository.ts";

const EDIT = { "app.js": "// fixed" };
const scripted = (scripts, files = {}) => ({ "package.json": json({ name: "shop", scripts }), "app.js": "", ...files });

test.concurrent.each(["fs.watch('.')", "http.createServer().listen(0)"])(
  "a test script that runs %s is noticed",
  async (code) => {
    const { head } = await check(scripted({ test: `node -e "${code}"` }), EDIT);
    expect(head.tests).toMatchObject([
      { status: "timed_out", detail: expect.stringContaining("a watcher or a server") },
    ]);
  },
);

test("an old Mocha is found behind Istanbul", async () => {
  const scripts = { test: "istanbul cover _mocha --report lcov -- -R spec a.js && istanbul check-coverage" };
  const { head } = await check(
    {
      "package.json": json({ scripts, devDependencies: { mocha: "3.5.3" } }),
      "a.js": 'it("serves", () => {});',
    },
    EDIT,
  );
  expect([head.tests[0].status, ...statuses(head)]).toEqual(["passed", { serves: "passed" }]);
});

test("Mocha ends though its tests leave a server open", async () => {
  const manifest = json({ scripts: { test: "mocha a.js" }, devDependencies: { mocha: "5.2.0" } });
  const suite = 'it("serves", () => { require("http").createServer().listen(0); });';
  expect((await check({ "package.json": manifest, "a.js": suite }, EDIT)).head.tests[0].status).toBe("passed");
});

test("a linter that fails does not hide the tests after it, and TAP is read", async () => {
  const tap = "TAP version 13\n# sums\nok 1 adds\nok 2 - waits # SKIP\n";
  const { head } = await check(scripted({ test: "xo && cat tap.txt" }, { "tap.txt": tap }), EDIT);
  expect([head.tests[0].status, ...statuses(head)]).toEqual([
    "failed",
    { "sums > adds": "passed", "sums > waits": "skipped" },
  ]);
});

test("tests whose names hold the time still match", async () => {
  const suite = 'require("node:test")(`at ${new Date().toISOString()} and ${Date.now()}`, () => {});';
  const { base, head } = await check(scripted({ test: "node --test" }, { "a.test.js": suite }), EDIT);
  expect([...statuses(base), ...statuses(head)]).toEqual(Array(2).fill({ "at …Z and …": "passed" }));
});

test("base's examples supply what a failure names, and nothing otherwise", async () => {
  const examples = {
    ".env.example": "API_KEY=sample",
    "compose.yml": "services: { app: { environment: ['SHOP_NAME=${SHOP_NAME:-corner}'] } }",
    "config.example.json": '"file"',
  };
  const needy = {
    build: "node -e \"require('./config.json')\"",
    test: '[ "${API_KEY:?} $SHOP_NAME" = "sample corner" ]',
  };
  const { head } = await check(scripted(needy, examples), { ".env.example": "API_KEY=of-the-fix" });
  expect([head.build, ...head.tests]).toMatchObject([
    { status: "passed", notes: [expect.stringContaining("config.json")] },
    { status: "passed", notes: [expect.stringContaining("API_KEY")] },
  ]);
  const plain = await check(scripted({ test: '[ -z "$API_KEY" ]' }, examples), EDIT);
  expect(plain.head.tests[0].status).toBe("passed");
});

test("a build that only the recording lets pass is not held against the fix", async () => {
  const recording = { edits: new Map([["app.js", "unchecked"]]), env: () => ({}), readable: [], writable: [] };
  const { base, head } = await check(scripted({ build: "grep -q unchecked app.js" }), EDIT, { recording });
  expect([base.build.status, head.build.status]).toEqual(["failed", "failed"]);
});

test("with a tsconfig.json and no script, only the type errors that the fix adds are listed", async () => {
  const old = 'export const old: number = "wrong";\n';
  const { head, new_type_errors } = await check(
    {
      "package.json": json({ name: "shop", devDependencies: { typescript: "5.6.3" } }),
      "tsconfig.json": json({ compilerOptions: { lib: ["es5"], types: [] } }),
      "a.ts": old,
    },
    { "a.ts": `export const added: boolean = 1;\n${old}` },
  );
  expect([head.build.status, new_type_errors]).toEqual(["absent", [expect.stringMatching(/^a\.ts: TS2322.*boolean/)]]);
});

test("a submodule that the clone has is used, and one that it lacks is named", async () => {
  const repository = makeRepository(scripted({ build: "test -f vendor/lib/index.js" }));
  repository.git(
    "-c",
    "protocol.file.allow=always",
    "submodule",
    "add",
    makeRepository({ "index.js": "" }).dir,
    "vendor/lib",
  );
  repository.commit({});
  expect((await check(repository, EDIT)).head.build.status).toBe("passed");
  repository.git("submodule", "deinit", "--all");
  const { head } = await check(repository, EDIT);
  expect([head.build.status, head.install.notes]).toEqual([
    "failed",
    [expect.stringContaining("vendor/lib is a submodule")],
  ]);
});

test("a recipe states a raw body and an upload", () => {
  const headers = { "Content-Type": "application/xml" };
  expect(requestOf({ request: "POST /a", headers, body: "<a>{{id}}</a>" }, new Map([["id", "7"]]))).toMatchObject({
    encoding: "text",
    headers: { "content-type": "application/xml" },
    body: "<a>7</a>",
  });
  const photo = { name: "a.txt", content: "hello" };
  expect(requestOf({ request: "POST /a", form: { title: "A" }, files: { photo } }, new Map())).toMatchObject({
    encoding: "multipart",
    body: { title: "A", photo: { $fixtrial: "file", ...photo } },
  });
});

test("init takes a mounted router's paths from the running service", async () => {
  const repository = makeRepository({
    "package.json": json({ name: "shop", scripts: { start: "node app.js" }, dependencies: { express: "^4.21.0" } }),
    "app.js": 'require("express")().use("/shop", require("./routes")).listen(process.env.PORT);',
    "routes.js": 'module.exports = require("express").Router().get("/basket", (_, reply) => reply.end());',
  });
  await fixtrial(["init"], { cwd: repository.dir });
  repository.commit({});
  expect(repository.git("show", "HEAD:fixtrial.yml")).toContain('requests: ["GET /shop/basket"]');
});
