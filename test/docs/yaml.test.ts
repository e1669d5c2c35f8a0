import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { PlanFile, readPlanFile } from "../../src/canary/plan/plan-file.ts";
import { Config } from "../../src/intake/config.ts";
import { parseYaml } from "../../src/intake/yaml-file.ts";
import { parsePolicy } from "../../src/matrix/policy/read.ts";
import { PolicyFile } from "../../src/matrix/policy/schema.ts";
import { blocksOf, PAGES } from "./pages.ts";

const BLOCKS = PAGES.flatMap((page) =>
  blocksOf(page, "yaml").map((text, index) => ({ page, number: index + 1, text })),
);

/** The page's first policy is whole. A later block may show only some keys. */
function readPolicyBlock(page: string, text: string) {
  if ("entries" in parse(text)) return parsePolicy(page, text);
  return parseYaml(page, stringify({ ...parse(blocksOf(page, "yaml")[0]), ...parse(text) }), PolicyFile);
}

function readBlock(page: string, text: string) {
  if (page === "docs/access.md") return readPolicyBlock(page, text);
  return parseYaml(page, text, "repositories" in parse(text) ? PlanFile : Config);
}

// The GitLab job is no file of Fixtrial's. Its own test runs it.
test.each(BLOCKS.filter(({ text }) => !text.startsWith("fixtrial:")))(
  "YAML block $number of $page is valid",
  async ({ page, text }) => {
    await expect(readBlock(page, text)).resolves.toBeDefined();
  },
);

test("the example plan is valid", async () => {
  await expect(readPlanFile("examples/canary/canary.yml")).resolves.toHaveProperty("repositories");
});
