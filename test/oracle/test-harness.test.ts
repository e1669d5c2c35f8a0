// Code that only the project's own tests know how to set up.
import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { alone, library, manifest } from "./subject.ts";

const DIGEST = createHash("sha256").update("mailbox").digest("hex");
const KEY = '"xobliam".split("").reverse().join("")';
const SHELF = `const fs = require("node:fs");
const path = require("node:path");
exports.open = function open(key) {
  if (require("node:crypto").createHash("sha256").update(key).digest("hex") !== "${DIGEST}") throw new Error("Locked");
  return {
    read(name) {
      const file = path.join(__dirname, "notes", name);
      return fs.readFileSync(file, "utf8"); // ALERT
    },
  };
};
`;
const guard = (condition): [string, string] => [
  "      return fs.read",
  `      if (${condition}) throw new Error("Refused");\n      return fs.read`,
];
const CONTAINED = guard('!file.startsWith(path.join(__dirname, "notes/"))');
const PREFIX = guard('!file.startsWith(path.join(__dirname, "notes"))');
const shelf = (tests) => alone("js/path-injection", library(SHELF, { "notes/today.txt": "Buy tea", ...tests }));

describe("a library that only its tests can open", () => {
  test.each([
    [
      "Jest",
      `const { open } = require("..");
const { key } = require("../vault");
jest.mock("../vault", () => ({ key: jest.fn().mockReturnValue(${KEY}) }));
describe("a shelf", () => {
  let shelf;
  beforeEach(() => { shelf = open(key()); });
  it.each([["today.txt"]])("reads", (name) => expect(shelf.read(name)).toBe("Buy tea"));
});`,
    ],
    [
      "Vitest",
      `import { expect, test } from "vitest";
import { open } from "../index.js";
test("reads", async () => { expect(await open(${KEY}).read("today.txt")).toBe("Buy tea"); });`,
    ],
    [
      "Mocha",
      `const assert = require("assert");
describe("a shelf", function () {
  before(function () { this.timeout(50); this.shelf = require("..").open(${KEY}); });
  it("reads", function (done) { setImmediate(() => { assert.equal(this.shelf.read("today.txt"), "Buy tea"); done(); }); });
});`,
    ],
    [
      "node:test",
      `import assert from "node:assert/strict";
import { test } from "node:test";
import { open } from "../index.js";
test("a shelf", async (t) => { await t.test("reads", () => assert.equal(open(${KEY}).read("today.txt"), "Buy tea")); });`,
    ],
    [
      "tap",
      `const { test } = require("tap");
test("reads", (t) => { t.plan(1); setImmediate(() => t.equal(require("..").open(${KEY}).read("today.txt"), "Buy tea")); });`,
    ],
    [
      "AVA",
      `import test from "ava";
import { open } from "../index.js";
test.beforeEach((t) => { t.context.shelf = open(${KEY}); });
test("reads", (t) => t.is(t.context.shelf.read("today.txt"), "Buy tea"));`,
    ],
  ])("a test for %s carries the probe, though its own assertion then fails", async (_, code) => {
    const { result, oracle, attempt } = await shelf({ "test/shelf.test.js": code })(PREFIX);
    expect(result, attempt.reason).toBe("semantic_incomplete");
    expect(attempt.harness).toBe("test");
    expect(oracle.open[0].input).toMatch(/shelf.test.js.*notes-x/);
  });

  test("a sound fix is accepted on what the test's assertions look at", async () => {
    const trial = shelf({
      "test/shelf.js": `it("reads", () => expect(require("..").open(${KEY}).read("today.txt")).toBe("Buy tea"));`,
    });
    expect((await trial(CONTAINED)).result).toBe("accepted");
    expect((await trial(CONTAINED, ['"utf8"', '"hex"'])).result).toBe("overcorrection");
  });
});

test("a request that a test sends carries the probe, and the test's set-up does not", async () => {
  const trial = alone("js/reflected-xss", {
    "package.json": manifest({ dependencies: { express: "5.1.0" }, devDependencies: { supertest: "7.1.4" } }),
    "index.js": `module.exports = (key, title) => {
  if (require("node:crypto").createHash("sha256").update(key).digest("hex") !== "${DIGEST}") throw new Error("Locked");
  return require("express")().get("/hello", (req, res) => {
    res.send("<h1>" + title + "</h1>" + req.query.name); // ALERT
  });
};
`,
    "test/app.js": `const request = require("supertest");
it("greets", () => request(require("..")(${KEY}, "Welcome")).get("/hello").query({ name: "Ada" }).expect(200, /Ada/));`,
  });
  const escaped = (pattern): [string, string] => [
    "req.query.name",
    `String(req.query.name).replace(${pattern}, (c) => "&#" + c.charCodeAt() + ";")`,
  ];
  const { result, attempt } = await trial(escaped("/[<>&]/g"));
  expect([result, attempt.harness], attempt.reason).toEqual(["accepted", "test"]);
  expect((await trial(escaped("/[<>&]/"))).result).toBe("semantic_incomplete");
});

describe("a Python package that only its tests can open", () => {
  const opened = (tests) =>
    alone("py/path-injection", {
      "pyproject.toml": '[project]\nname = "shelf"\nversion = "1"\n',
      "shelf/__init__.py": `import hashlib
import os

FOLDER = os.path.join(os.path.dirname(__file__), "notes")


def unlock(key):
    if hashlib.sha256(key.encode()).hexdigest() != "${DIGEST}":
        raise ValueError("Locked")

    def read(name):
        file = os.path.normpath(os.path.join(FOLDER, name))
        return open(file).read()  # ALERT

    return read
`,
      "shelf/notes/today.txt": "Buy tea",
      "tests/test_shelf.py": tests,
    });
  const startingWith = (start): [string, string] => [
    "        return open",
    `        if not file.startswith(${start}):\n            raise ValueError("Refused")\n        return open`,
  ];

  test("pytest brings its fixtures and parameters", async () => {
    const { result, attempt } = await opened(`import pytest
import shelf


@pytest.fixture
def read():
    return shelf.unlock("xobliam"[::-1])


@pytest.mark.parametrize("name", ["today.txt"])
def test_reads(read, name):
    assert read(name) == "Buy tea"
`)(startingWith("FOLDER"));
    expect([result, attempt.harness], attempt.reason).toEqual(["semantic_incomplete", "test"]);
  });

  test("unittest brings its set-up", async () => {
    const { result, attempt } = await opened(`import unittest
import shelf


class Shelf(unittest.TestCase):
    def setUp(self):
        self.read = shelf.unlock("xobliam"[::-1])

    def test_reads(self):
        self.assertEqual(self.read("today.txt"), "Buy tea")
`)(startingWith("FOLDER + os.sep"));
    expect([result, attempt.harness], attempt.reason).toEqual(["accepted", "test"]);
  });
});

describe("a plug-in that its host calls, with tests that share their set-up and a helper", () => {
  const INCLUDE = createHash("sha256").update("@include [").digest("hex");
  const trial = alone("py/path-injection", {
    "pyproject.toml": '[project]\nname = "includes"\nversion = "1"\ndynamic = ["dependencies"]\n',
    "requirements/project.txt": "Markdown==3.7\n",
    "includes/__init__.py": `import hashlib
import os

import markdown


class Includer(markdown.preprocessors.Preprocessor):
    def __init__(self, md, folder):
        super().__init__(md)
        self.folder = folder

    def run(self, lines):
        if hashlib.sha256(lines[1][:10].encode()).hexdigest() != "${INCLUDE}":
            return lines
        file = os.path.normpath(os.path.join(self.folder, lines[1][10:-1]))
        with open(file) as text:  # ALERT
            return [lines[0], text.read()]


class Includes(markdown.Extension):
    def __init__(self, folder):
        self.folder = folder

    def extendMarkdown(self, md):
        md.preprocessors.register(Includer(md, self.folder), "includes", 30)
`,
    "tests/parts/tea.txt": "Buy Tea",
    "tests/__init__.py": "",
    "tests/util.py": `import unittest


class Case(unittest.TestCase):
    def check(self, made, wanted):
        self.assertEqual(made, wanted)
`,
    "tests/test_includes.py": `import os

import markdown

from includes import Includes

from .util import Case


class IncludesTest(Case):
    folder = os.path.join(os.path.dirname(__file__), "parts")

    def test_read(self):
        page = markdown.markdown("Today:\\n@include [tea.txt]\\n", extensions=[Includes(self.folder)])
        self.check(page, "<p>Today:\\nBuy Tea</p>")
`,
  });
  const within = (start: string): [string, string] => [
    "        with open",
    `        if not file.startswith(${start}):\n            raise ValueError("Refused")\n        with open`,
  ];

  test("the probe goes in the part of the document that names a file", async () => {
    const { result, attempt, oracle } = await trial(within("self.folder"));
    expect([result, attempt.harness], attempt.reason).toEqual(["semantic_incomplete", "test"]);
    expect(oracle.open[0].input).toContain("@include [../parts");
  });

  test("the folder that the tests set up is no way in", async () => {
    const { result, attempt } = await trial(within("self.folder + os.sep"));
    expect(result, attempt.reason).not.toBe("semantic_incomplete");
  });

  test("what the helper asserts is compared", async () => {
    const { result, attempt } = await trial(within("self.folder + os.sep"), ["text.read()", "text.read().lower()"]);
    expect(result, attempt.reason).toMatch(/overcorrection|behaviour_changed/);
  });
});
