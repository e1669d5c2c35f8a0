import { expect, test } from "vitest";
import { probesIn } from "../../src/languages/probes.ts";
import { WEAKNESSES } from "../../src/weaknesses/catalogue.ts";

test("the languages list just those weaknesses that need a language's own probes", () => {
  const listed = ["javascript", "python", "java", "go"].flatMap((language) => probesIn(language).weaknesses);
  const needing = WEAKNESSES.filter(({ probing }) => probing?.isPerLanguage).map(({ id }) => id);
  expect(new Set(listed)).toEqual(new Set(needing));
});
