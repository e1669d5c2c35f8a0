import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { RULES } from "../../src/review/rules/catalogue.ts";

const CONSEQUENCES = { rejects: "Rejects", needs_review: "Needs review", noted: "Noted" };

test("docs/review.md lists the rules as they are (run vitest with -u to update it)", async () => {
  const [manual] = readFileSync("docs/review.md", "utf8").split("## Rules\n");
  const entries = RULES.map(({ id, consequence, rejectsAs, rationale, remedy }) => {
    const effect = `${CONSEQUENCES[consequence]}${rejectsAs ? ` as \`${rejectsAs}\`` : ""}`;
    return `### ${id}\n\n**${effect}.** ${rationale}\n\nRemedy: ${remedy}\n`;
  });
  await expect(`${manual}## Rules\n\n${entries.join("\n")}`).toMatchFileSnapshot("../../docs/review.md");
});

test("each rule has the file of its id, and is in the list", () => {
  const files = readdirSync("src/review/rules").filter((file) => file !== "rule.ts" && file !== "catalogue.ts");
  expect(RULES.map(({ id }) => `${id}.ts`).sort()).toEqual(files.sort());
});
