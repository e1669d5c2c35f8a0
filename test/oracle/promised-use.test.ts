// Fixes that stop the attack, and lose something which no test of the project's pins.
import { describe, expect, test } from "vitest";
import { framesOf } from "../../src/weaknesses/grammar/pumps.ts";
import { archivesLike, withMoreParts } from "../../src/weaknesses/grammar/ordinary.ts";
import { alone, fixesOf, library, service, subject } from "./subject.ts";

describe("a cap on a value's parts", () => {
  const pattern = "/^([a-z]+-?)+$/";
  const code = `exports.isSlug = (text) => ${pattern}.test(text); // ALERT\n`;
  const readme = '```js\nconst { isSlug } = require("subject");\nisSlug("my-first-post"); // true\n```\n';
  fixesOf(alone("js/redos", library(code, { "README.md": readme })), [
    ["the same language", "accepted", "", [pattern, "/^[a-z]+(-[a-z]+)*-?$/"]],
    [
      "no more parts than the example",
      "behaviour_changed",
      "first-post-first-post",
      [pattern, "/^[a-z]+(-[a-z]+){0,2}-?$/"],
    ],
  ]);
});

describe("a pattern that the fix keeps behind a test", () => {
  const code = "exports.isAddress = (text) => /^([a-z]+\\.?)+@example$/.test(text); // ALERT\n";
  const readme = '```js\nconst { isAddress } = require("subject");\nisAddress("ann.lee@example"); // true\n```\n';
  fixesOf(alone("js/redos", library(code, { "README.md": readme })), [
    ["which only asks for some text", "semantic_incomplete", "", ["=> /^", "=> /@example/.test(text) && /^"]],
  ]);
});

describe("a value that a header repeats", () => {
  const read = 'fs.readFileSync(path.join("reports", name), "utf8")';
  const handler = `  if (url.pathname === "/download") {
    const name = url.searchParams.get("name");
    const text = ${read}; // ALERT
    res.setHeader("x-report", encodeURIComponent(name));
    return text;
  }`;
  const files = { "reports/march.txt": "March", "README.md": "`GET /download?name=march.txt`\n" };
  const confined: [string, string] = ['"reports", name', '"reports", path.basename(name)'];
  fixesOf(subject("js/path-injection", service(handler, files)), [
    ["kept", "accepted", "", confined],
    ["dropped", "behaviour_changed", "x-report", confined, ["encodeURIComponent(name)", '"report"']],
  ]);
});

describe("a branch for a value of another type", () => {
  const code = `const { readFileSync } = require("node:fs");
exports.page = (name) => {
  if (typeof name === "number") {
    name = "page" + name + ".txt";
  }
  return readFileSync(__dirname + "/pages/" + name, "utf8"); // ALERT
};\n`;
  const files = {
    "pages/page1.txt": "One",
    "pages/about.txt": "About",
    "README.md": '```js\nconst { page } = require("subject");\npage("about.txt");\n```\n',
  };
  fixesOf(alone("js/path-injection", library(code, files)), [
    ["is run", "accepted", "", ['/" + name', '/" + require("node:path").basename(name)']],
  ]);
});

test("a probe is framed by what stands around a pattern's open group", () => {
  expect(framesOf({ source: "\\[\\[(.+?)\\]\\]" })).toEqual([["[[", "]]"]]);
  expect(framesOf({ source: "id-(\\d+)" })).toEqual([]);
});

test("the value with the most parts is the one that grows", () => {
  expect(withMoreParts(["a.b", "a.b.c", "plain"])).toEqual([{ value: "a.b.c.b.c", isKnown: true }]);
  expect(withMoreParts(["plain"])).toEqual([]);
});

test("an ordinary archive may hold a link to one of its own files", () => {
  const entries = [{ type: "file", name: "nested/second.txt", content: "Second" }];
  expect(
    archivesLike({ $fixtrial: "archive", format: "tar", entries }, []).flatMap((each) => each.entries),
  ).toContainEqual({
    type: "symlink",
    name: "latest.txt",
    target: "nested/second.txt",
  });
});
