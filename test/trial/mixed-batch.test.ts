import { describe, expect, test } from "vitest";
import { replay, verify } from "../../src/index.ts";
import { readIntactRecord } from "../../src/record/store.ts";
import { makeRepository } from "../support/repository.ts";

const script = (body) => `exports.page = (name) => ${body};\n`;
const module = (body) => `import html\n\n\ndef page(name):\n    return ${body}\n`;
const repository = makeRepository({
  "web/package.json": JSON.stringify({ name: "web", main: "index.js", scripts: { test: "node --test" } }),
  "web/index.js": script('"<p>" + name + "</p>"'),
  "web/page.test.js": `require("node:test")("page", () => require("node:assert").equal(require("./index.js").page("Ann"), "<p>Ann</p>"));\n`,
  "api/requirements.txt": "",
  "api/pages/__init__.py": module('"<p>" + name + "</p>"'),
  "api/test_pages.py": `import unittest\n\nfrom pages import page\n\n\nclass Pages(unittest.TestCase):\n    def test_page(self):\n        self.assertEqual(page("Ann"), "<p>Ann</p>")\n`,
});
const alerts = [
  ["js/reflected-xss", "web/index.js", 1],
  ["py/reflective-xss", "api/pages/__init__.py", 5],
].map(([rule, file, line]) => ({
  id: rule,
  tool: "CodeQL",
  rule,
  cwe: [79],
  message: "",
  origin: "codeql_default",
  file,
  line,
  flow: [],
}));

async function trial(python, options = {}) {
  const head = repository.branch("fix", {
    "web/index.js": script('"<p>" + String(name).replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`) + "</p>"'),
    "api/pages/__init__.py": module(python),
  });
  const { dir: repo, stateDir } = repository;
  const { recordFile } = await verify({ repo, stateDir, base: "main", head, alerts, ...options });
  return { recordFile, ...readIntactRecord(recordFile) };
}

describe("one fix for alerts in two languages", () => {
  test("each package is built, tested and probed, and the record replays", async () => {
    const { attempts, observations, recordFile } = await trial('"<p>" + html.escape(name) + "</p>"');
    expect(
      attempts.map(({ verdict }) => verdict),
      attempts[1].reason,
    ).toEqual(["accepted", "accepted"]);
    const tests = [observations.checks, ...observations.other_checks].map(({ head }) => head.tests[0].cases.length);
    expect(tests).toEqual([1, 1]);
    const replayed = await replay(recordFile, { repo: repository.dir, stateDir: repository.stateDir });
    expect(replayed.differences).toEqual([]);
  });

  test("a test that fails in the second package counts against both", async () => {
    const { attempts } = await trial('"<div>" + html.escape(name) + "</div>"');
    expect(attempts.map(({ failure_class }) => failure_class)).toEqual(["regression", "regression"]);
  });

  test("without the checks, each alert has its own oracle's answer", async () => {
    const { attempts } = await trial('"<p>" + name.replace("<script", "") + "</p>"', { skipChecks: true });
    expect(attempts.map(({ failure_class }) => failure_class)).toEqual([null, "semantic_incomplete"]);
  });
});
