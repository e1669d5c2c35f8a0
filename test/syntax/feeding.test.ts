import { expect, test } from "vitest";
import { parse } from "../../src/syntax/parse.ts";
import { feeding } from "../../src/syntax/variables.ts";

test.each([
  ["if (b) { file = b; return load(file); } read(file);", ["file = a"]],
  ["if (b) { file = b; } read(file);", ["file = a", "file = b"]],
  ["try { file = b; return load(file); } catch { read(file); }", ["file = a", "file = b"]],
])("the assignments that feed the read in %s", (body, assignments) => {
  const sink = parse("a.js", `function f(a, b) { let file = a; ${body} }`).find("read(file)");
  expect(feeding(sink).map((node) => node.text())).toEqual(assignments);
});
