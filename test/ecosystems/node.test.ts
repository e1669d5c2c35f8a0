import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openSandbox } from "../../src/sandbox/open.ts";
import { check, json, statuses } from "../support/checks.ts";
import { makeRepository, temporaryFolder, writeFiles } from "../support/repository.ts";

const testFile = (body) =>
  `const { test, describe } = require("node:test"); const assert = require("node:assert");\n${body}`;
const project = (scripts = {}, files = {}) => ({
  "package.json": json({ name: "shop", scripts: { test: "node --test", ...scripts } }),
  "sum.js": "exports.sum = (a, b) => a + b;\n",
  "test/sum.test.js": testFile(
    `describe("sum", () => { test("adds", () => assert.equal(require("../sum.js").sum(1, 2), 3)); });`,
  ),
  ...files,
});
const SOUND = { "sum.js": "exports.sum = (a, b) => b + a;\n" };
const BROKEN = { "sum.js": "exports.sum = (a, b) => a - b;\n" };
const PASSES = { "sum > adds": "passed" };
const FAILS = { "sum > adds": "failed" };

describe("tests", () => {
  test.each(["bubblewrap", "none"])(
    "a sound fix is tested once on each revision, with isolation %s",
    async (isolation) => {
      const { base, head } = await check(project(), SOUND, { sandbox: await openSandbox(isolation) });
      const cases = [{ name: "sum > adds", file: "test/sum.test.js", status: "passed", message: "" }];
      expect(base).toEqual(head);
      expect(head.tests).toEqual([{ status: "passed", command: "npm run test", detail: "", cases }]);
    },
  );

  test("a regression is run three times, with base's script", async () => {
    const neutered = { "package.json": json({ name: "shop", scripts: { test: "node -e 0", unit: "true" } }) };
    const { base, head } = await check(project({ test: "npm run unit", unit: "node --test" }), {
      ...BROKEN,
      ...neutered,
    });
    expect([statuses(base), statuses(head)]).toEqual([Array(3).fill(PASSES), Array(3).fill(FAILS)]);
  });

  test("a test that fails on base too is not repeated", async () => {
    const { base, head } = await check(project({}, BROKEN), { "README.md": "Shop" });
    expect([statuses(base), statuses(head)]).toEqual([[FAILS], [FAILS]]);
  });

  test("repeats end when the failure turns out to be a flake", async () => {
    const sandbox = await openSandbox();
    const shared = temporaryFolder();
    const sharing = {
      ...sandbox,
      start: (workspace, job) => sandbox.start(workspace, { ...job, writable: [...(job.writable ?? []), shared] }),
    };
    const once = `let first = 1; try { require("fs").mkdirSync("${shared}/ran"); } catch { first = 0; }`;
    const { head } = await check(
      project(),
      { "sum.js": `${once} exports.sum = (a, b) => a + b + first;` },
      { sandbox: sharing },
    );
    expect(statuses(head)).toEqual([FAILS, PASSES]);
  });

  test("new tests that pass on base are named", async () => {
    const added = testFile(`const { sum } = require("../sum.js");
      test("guards", () => assert.equal(sum("1", 2), 3)); test("idle", () => assert.equal(sum(0, 0), 0));`);
    const result = await check(project(), { "sum.js": "exports.sum = (a, b) => +a + b;", "test/new.test.js": added });
    expect(result.new_tests_passing_on_base).toEqual(["idle"]);
  });

  test("another runner is judged by its exit code, and npm's placeholder is no test", async () => {
    const { head } = await check(project({ test: `node -e "process.exit(require('./sum').sum(1, 2) - 3)"` }), BROKEN);
    expect(head.tests[0]).toMatchObject({ status: "failed", cases: [] });
    const placeholder = await check(project({ test: 'echo "Error: no test specified" && exit 1' }), SOUND);
    expect(placeholder.head.tests).toMatchObject([{ status: "absent" }]);
  });

  test("a runner that finds no test has tested nothing", async () => {
    const { head } = await check({ "package.json": json({ scripts: { test: "node --test" } }) }, SOUND);
    expect(head.tests).toMatchObject([{ status: "absent" }]);
  });

  test("Jest, Vitest and Mocha report their cases", async () => {
    const suite = (name) =>
      `describe("${name}", () => { it("passes", () => {}); it.skip("waits", () => {}); it("fails", () => { throw new Error("no"); }); });`;
    const script = "jest j.test.js; vitest run --globals --reporter dot v.test; mocha -R dot $(echo m.test.js)";
    const devDependencies = { jest: "29.7.0", vitest: "2.1.9", mocha: "10.8.2" };
    const files = Object.fromEntries(["j", "m", "v"].map((name) => [`${name}.test.js`, suite(name)]));
    const { head } = await check(
      { "package.json": json({ scripts: { test: script }, devDependencies }), ...files },
      SOUND,
    );
    const expected = ["j", "m", "v"].flatMap((name) => [
      [`${name}.test.js`, `${name} > passes`, "passed"],
      [`${name}.test.js`, `${name} > waits`, "skipped"],
      [`${name}.test.js`, `${name} > fails`, "failed"],
    ]);
    expect(head.tests[0]?.cases.map(({ file, name, status }) => [file, name, status])).toEqual(expected);
  });
});

describe("the recording", () => {
  const recordingOf = (text, rest = {}) => ({
    edits: new Map([["sum.js", text]]),
    env: () => ({}),
    readable: [],
    writable: [],
    ...rest,
  });
  const sumOf = ({ workspace }) => readFileSync(join(workspace.folder, "sum.js"), "utf8");

  test("edits and watches base alone", async () => {
    const folder = temporaryFolder();
    writeFiles(folder, { "sensor.cjs": `process.hit = () => require("fs").appendFileSync("${folder}/hits", "hit");` });
    const edited = "exports.sum = (a, b) => (process.hit?.(), a + b);";
    const recording = recordingOf(edited, {
      env: () => ({ NODE_OPTIONS: `--require ${folder}/sensor.cjs` }),
      writable: [folder],
    });
    const { programs } = await check(project(), SOUND, { recording });
    expect([sumOf(programs.base), sumOf(programs.head)]).toEqual([edited, SOUND["sum.js"]]);
    expect(readFileSync(join(folder, "hits"), "utf8")).toBe("hit");
  });

  test("does not hide a regression by failing base's tests", async () => {
    const { base } = await check(project(), BROKEN, { recording: recordingOf("exports.sum = () => 0;") });
    expect(statuses(base)).toEqual(Array(3).fill(PASSES));
  });

  test("has base built once for all fixes, and each head anew", async () => {
    const repository = makeRepository(project({ build: "node -p 'Math.random()' >built" }));
    const recording = recordingOf(`${project()["sum.js"]}// Edited`);
    const built = async (changes, recording) => {
      const { programs } = await check(repository, changes, { recording });
      return [programs.base, programs.head].map(({ workspace }) =>
        readFileSync(join(workspace.folder, "built"), "utf8"),
      );
    };
    const [first, second] = [await built(SOUND, recording), await built({ "README.md": "Shop" }, recording)];
    const [otherAlert] = await built(SOUND, recordingOf(`${project()["sum.js"]}// Edited elsewhere`));
    expect(second[0]).toBe(first[0]);
    expect(new Set([...first, second[1], otherAlert]).size).toBe(4);
  });

  test("is dropped when it breaks the build", async () => {
    const { base, programs } = await check(project({ build: "node --check sum.js" }), SOUND, {
      recording: recordingOf("("),
    });
    expect([base.build.status, sumOf(programs.base)]).toEqual(["passed", project()["sum.js"]]);
  });
});

describe("the build", () => {
  test("runs once though pretest repeats it, and its output stays", async () => {
    const scripts = { build: "echo x >>built", pretest: "npm run build", test: 'test "$(cat built)" = x' };
    expect((await check(project(scripts), SOUND)).head.tests).toMatchObject([{ status: "passed" }]);
  });

  test("stops a revision that fails it", async () => {
    const { head, programs } = await check(project({ build: "node --check sum.js" }), { "sum.js": "(" });
    expect(head).toMatchObject({
      build: { status: "failed", detail: expect.stringContaining("SyntaxError") },
      load: null,
      tests: [],
    });
    expect(programs.head).toBeNull();
  });

  test("includes a type check that base passes, and no other", async () => {
    expect((await check(project({ typecheck: "grep -q + sum.js" }), BROKEN)).head.build.status).toBe("failed");
    expect((await check(project({ typecheck: "false" }), SOUND)).head.build.status).toBe("absent");
  });
});

test.each([
  ["failed", "a.js", "const a = 1; const a = 2;"],
  ["failed", "a.js", "function a() {"],
  ["failed", "a.js", 'require("not-declared");'],
  ["failed", "a.ts", 'import { a } from "./missing.js"; a();'],
  [
    "passed",
    "a.js",
    'try { require("optional"); } catch {}\nrequire("./sum"); require("node:fs"); require("shop"); return;',
  ],
  ["passed", "a.js", "export const page = <p>{await 1}</p>;"],
  ["passed", "a.ts", 'import type { A } from "types-only"; import "@/aliased"; export type * from "./sum.js";'],
])("the load check is %s for %s: %s", async (status, file, text) => {
  const { base, head } = await check(project({ test: "" }), { [file]: text });
  expect([base.load.status, head.load.status]).toEqual(["passed", status]);
});

test.each([
  [{ start: "NODE_ENV=production node 'my app.js'" }, ["node", "my app.js"]],
  [{ start: "npm run serve -- --port 1", serve: "cross-env A=b node app.js" }, ["node", "app.js", "--port", "1"]],
  [{ build: "true", prestart: "npm run build", start: "node dist/app.js" }, ["node", "dist/app.js"]],
  [{ dev: "nodemon --watch src -e js,ts --exec 'tsx' src/app.ts" }, ["tsx", "src/app.ts"]],
  [{ dev: "tsx watch src/app.ts" }, ["tsx", "src/app.ts"]],
  [{ dev: "node --watch app.js" }, ["node", "app.js"]],
  [{ start: "node seed.js && node app.js" }, ["/bin/sh", "-c", "node seed.js && node app.js"]],
  [{ dev: "vitest dev" }, ["node", "server.js"]],
])("the scripts %j start as %j", async (scripts, argv) => {
  const { programs } = await check(project({ test: "", ...scripts }, { "server.js": "app.listen(1);" }), SOUND);
  expect(programs.head.startCommands[0].argv).toEqual(argv);
});

test("a build may use the hashes of its time, and tests may make commits", async () => {
  const build = `node -e "crypto.createHash('md4')"`;
  const { head } = await check(
    project({ build, test: "git init -q made && git -C made commit --allow-empty -m a" }),
    SOUND,
  );
  expect([head.build.status, head.tests[0].status]).toEqual(["passed", "passed"]);
  expect(head.build.notes).toEqual([expect.stringContaining("--openssl-legacy-provider")]);
});

test("a monorepo builds the affected package after what it needs, and tests only that", async () => {
  const member = (name, scripts, dependencies = {}) => ({
    [`packages/${name}/package.json`]: json({ name, version: "1.0.0", scripts, dependencies }),
  });
  const repository = makeRepository({
    "package.json": json({ workspaces: ["packages/*"], scripts: { test: "exit 9 && true" } }),
    ...member("core", { build: "cp source.js index.js", test: "false" }),
    ...member("api", { build: "node app.js", test: "node app.js", start: "node app.js" }, { core: "1.0.0" }),
    ...member("site", { build: "false", test: "false" }),
    "packages/core/source.js": "module.exports = 'core';",
    "packages/api/app.js": "console.log(require('core'));",
  });
  const { head, programs, start } = await check(repository, {
    "packages/api/app.js": "console.log(require('core'), 'fixed');",
  });
  expect(head.build).toMatchObject({
    status: "passed",
    command: "npm run build (in packages/core) && npm run build (in packages/api)",
  });
  expect(head.tests).toMatchObject([{ status: "passed", command: "npm run test (in packages/api)" }]);
  expect([await start(programs.base), await start(programs.head)]).toEqual(["core", "core fixed"]);
});

test("a project of no known ecosystem runs its configured commands, and installs only from base", async () => {
  const commands = {
    install: "sh install.sh",
    build: "cp source.txt built.txt",
    test: "grep -q base vendor/from && grep -q good built.txt",
  };
  const files = { "install.sh": "mkdir vendor; echo base >vendor/from", "source.txt": "good" };
  const result = await check(
    files,
    { "install.sh": "mkdir vendor; echo fix >vendor/from", "source.txt": "good too" },
    { commands },
  );
  expect(result).toMatchObject({
    ecosystem: "unknown",
    programs: { head: { language: null } },
    head: { tests: [{ status: "passed" }] },
  });
});

test("each job gets PostgreSQL and Redis of its own", async () => {
  const script = 'psql "$DATABASE_URL" -c "create table t ()" && test "$(redis-cli -u "$REDIS_URL" incr n)" = 1';
  const { base, head } = await check(
    { "a.txt": "a" },
    { "a.txt": "b" },
    { commands: { build: script, test: script }, services: ["postgres", "redis"] },
  );
  expect([base.tests, head.tests]).toMatchObject([[{ status: "passed" }], [{ status: "passed" }]]);
});
