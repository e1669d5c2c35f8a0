import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { RULES } from "../../src/review/rules/catalogue.ts";

test("each rule has the file of its id, and is in the list", () => {
  const files = readdirSync("src/review/rules").filter((file) => file !== "rule.ts" && file !== "catalogue.ts");
  expect(RULES.map(({ id }) => `${id}.ts`).sort()).toEqual(files.sort());
});
