import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { commandsPage } from "./reference/commands.ts";
import { configurationPage, planPage, policyPage, recordPage } from "./reference/keys.ts";
import { rulesPage } from "./reference/rules.ts";
import { termsPage } from "./reference/terms.ts";
import { weaknessesPage } from "./reference/weaknesses.ts";

const GENERATORS = {
  "commands.md": commandsPage,
  "configuration.md": configurationPage,
  "plan.md": planPage,
  "policy.md": policyPage,
  "record.md": recordPage,
  "review-rules.md": rulesPage,
  "terms.md": termsPage,
  "weaknesses.md": weaknessesPage,
};

test.each(Object.entries(GENERATORS))(
  "%s is what the code gives (npm run reference writes it anew)",
  async (file, generate) => {
    await expect(generate()).toMatchFileSnapshot(`../../docs/reference/${file}`);
  },
);

test("docs/reference holds only generated pages", () => {
  expect(readdirSync("docs/reference").filter((file) => !(file in GENERATORS))).toEqual([]);
});
