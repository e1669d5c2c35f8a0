import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { chooseSeries, versionsNamed } from "../../src/ecosystems/versions.ts";
import { NODE } from "../../src/languages/javascript/ecosystem/toolchain.ts";
import { PYTHON } from "../../src/languages/python/ecosystem/toolchain.ts";
import { findProgram } from "../../src/sandbox/programs.ts";
import { check, json, statuses } from "../support/checks.ts";
import { temporaryFolder } from "../support/repository.ts";

afterEach(() => vi.unstubAllEnvs());
/** Together these fetch over a gigabyte, so they run only with FIXTRIAL_TEST_DOWNLOADS=1. */
const largeDownload = test.runIf(process.env.FIXTRIAL_TEST_DOWNLOADS);
const EDIT = { "app.js": "// fixed" };

test.each([
  [{}, undefined],
  [{ range: ">=18" }, undefined],
  [{ named: ["18", "20", "22"] }, undefined],
  [{ named: ["22.1.0", "24"] }, "22"],
  [{ named: ["8"] }, "16"],
  [{ named: ["18"], range: ">=20" }, undefined],
  [{ range: ">=20.19" }, "24"],
  [{ range: "^20.19" }, "20"],
  [{ range: ">=30" }, "30"],
  [{ date: new Date("2023-01") }, "18"],
  [{ date: new Date("2015-01") }, "16"],
  [{ range: "nonsense" }, undefined],
])("beside Node 20.11, %j calls for %s", (wishes, series) => {
  expect(chooseSeries(NODE, { named: [], date: new Date("2026-03"), ...wishes }, "20.11.0")).toBe(series);
});

const WORKFLOW = ".github/workflows/ci.yml";
test.each([
  [NODE, { ".nvmrc": "v22.1.0\r\n", Dockerfile: "FROM node:18" }, ["22.1.0"]],
  [NODE, { ".nvmrc": "lts/*", "api/Dockerfile": "FROM --platform=x node:18-alpine3.19 AS a" }, ["18"]],
  [NODE, { ".tool-versions": "ruby 3.1\nnodejs 24.1.0" }, ["24.1.0"]],
  [NODE, { [WORKFLOW]: "  node: [18.x, '20'] # not 16\n  node-version: ${{ matrix.node }}" }, ["18", "20"]],
  [PYTHON, { [WORKFLOW]: '  python-version:\n    - "3.10"\n    - 3.12\n  os:\n    - ubuntu-22.04' }, ["3.10", "3.12"]],
  [NODE, { ".travis.yml": 'language: node_js\nnode_js:\n  - "12"\n  - 14' }, ["12", "14"]],
  [PYTHON, { Dockerfile: "FROM python:3-slim" }, []],
])("the versions that files name (%#)", async (tool, files, versions) => {
  const base = { files: async () => Object.keys(files), read: async (file) => files[file] };
  expect(await versionsNamed(tool, base, "api")).toEqual(versions);
});

const asksFor18 = {
  ".nvmrc": "18",
  "package.json": json({ name: "shop", scripts: { start: "node -p process.version" } }),
};

test("with downloads off, the machine's toolchain is used and the report says so", async () => {
  const { head, programs, start } = await check(asksFor18, EDIT);
  expect([await start(programs.head), head.install.notes]).toEqual([
    process.version,
    [expect.stringContaining("calls for Node 18")],
  ]);
});

test.skipIf(!findProgram("micromamba"))(
  "the Node that the project asks for is downloaded, with the hashes of its time",
  async () => {
    vi.stubEnv("FIXTRIAL_DOWNLOADS", "on");
    const scripts = { start: `node -p "crypto.createHash('md4') && process.version"` };
    const { programs, start } = await check({ ".nvmrc": "16", "package.json": json({ scripts }) }, EDIT);
    expect(await start(programs.head)).toMatch(/^v16\./);
  },
);

test.skipIf(!findProgram("micromamba"))("checks that need a Node from before the sensor's run on it", async () => {
  vi.stubEnv("FIXTRIAL_DOWNLOADS", "on");
  const files = {
    ".nvmrc": "14",
    "package.json": json({
      scripts: { test: "mocha", start: "node -p process.version" },
      devDependencies: { mocha: "8" },
    }),
    "test/old.js": 'it("is old", () => require("assert").ok(!"".replaceAll));',
  };
  const { head, programs, start } = await check(files, EDIT);
  expect([statuses(head), head.install.notes]).toEqual([
    [{ "is old": "passed" }],
    [expect.stringContaining("Node 14")],
  ]);
  expect(await start(programs.head)).toMatch(/^v16\./);
});

largeDownload.each([
  [
    { ".python-version": "3.7", "requirements.txt": "six", "app.py": "" },
    "python3 -c 'import six; from time import clock'",
    "Python 3.7",
  ],
  [{ ".java-version": "8", "pom.xml": "" }, "javac -version 2>&1 | grep 1.8", "JDK 8"],
])("so do those of %j", async (files, build, name) => {
  vi.stubEnv("FIXTRIAL_DOWNLOADS", "on");
  const commands = { build, test: "true", ...("pom.xml" in files && { install: "true" }) };
  const { head } = await check(files, "app.py" in files ? { "app.py": "a = 1" } : { notes: "" }, { commands });
  expect([head.build.status, head.install.notes]).toEqual(["passed", [expect.stringContaining(name)]]);
});

largeDownload.each([
  [
    "mongodb",
    "6",
    "require('mongodb').MongoClient.connect(process.env.SHOP_DB_URI).then((c) => c.db().collection('a').insertOne({})).then(() => process.exit(0))",
  ],
  [
    "mysql2",
    "3",
    "require('mysql2/promise').createConnection(process.env.SHOP_DB_URI).then((c) => c.query('create table a (b int)')).then(() => process.exit(0))",
  ],
])("a project that uses %s gets a fresh server for each run", async (name, version, code) => {
  vi.stubEnv("FIXTRIAL_DOWNLOADS", "on");
  const manifest = json({ name: "shop", dependencies: { [name]: version }, scripts: { test: "node store.js" } });
  const { base, head } = await check({ "package.json": manifest, "store.js": code }, EDIT);
  expect([...base.tests, ...head.tests]).toMatchObject(Array(2).fill({ status: "passed", detail: "" }));
});

largeDownload.each([
  [{ "go.mod": "module shop\n\ngo 1.22\n" }, "go version", "go version go1."],
  [{ "pom.xml": "<java.version>21</java.version>", ".java-version": "21" }, "mvn --version", "Java version: 21"],
  [{ "build.gradle": "JavaLanguageVersion.of(21)" }, "gradle --version", "Gradle 8"],
  [{ "pyproject.toml": '[project]\nrequires-python = "~=3.12.0"' }, "python3 --version", "Python 3.12"],
])("a machine with no toolchain gets that of %j", async (files, command, output) => {
  const programs = temporaryFolder();
  for (const name of ["git", "bwrap", "micromamba"]) symlinkSync(findProgram(name), join(programs, name));
  vi.stubEnv("FIXTRIAL_DOWNLOADS", "on").stubEnv("PATH", programs).stubEnv("JAVA_HOME", undefined);
  const commands = { install: "true", build: `${command}; false` };
  expect((await check(files, { notes: "" }, { commands })).base.build?.detail).toContain(output);
});
