import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { WEAKNESSES } from "../../src/weaknesses/catalogue.ts";
import { cwesOf } from "../../src/weaknesses/classify.ts";
import { probingFor } from "../../src/weaknesses/weakness.ts";

const COLUMNS = { "JavaScript, TypeScript": "javascript", Python: "python", Java: "java", Go: "go", Other: undefined };
const HEADING = "## Weakness classes by language\n";

test("docs/languages.md has the table that the catalogue gives (run vitest with -u to update it)", async () => {
  const rows = WEAKNESSES.filter(({ probing }) => probing).map((weakness) => {
    const cells = Object.values(COLUMNS).map((language) => (probingFor(weakness, language) ? "✓" : ""));
    return [weakness.title, cwesOf(weakness).join(", "), ...cells];
  });
  const titles = ["Weakness", "CWE", ...Object.keys(COLUMNS)];
  // Aligned as the formatter would.
  const widths = titles.map((_, column) => Math.max(3, ...[titles, ...rows].map((cells) => cells[column].length)));
  const table = [titles, widths.map((width) => "-".repeat(width)), ...rows]
    .map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |\n`)
    .join("");
  const page = readFileSync("docs/languages.md", "utf8");
  expect(page).toContain(HEADING);
  await expect(page.replace(/(?<=## Weakness classes by language\n[^|]*)(\|.*\n)+/, table)).toMatchFileSnapshot(
    "../../docs/languages.md",
  );
});
