import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { rollbackMemory } from "../../src/index.ts";
import { fixtrial } from "../support/cli.ts";
import { factAbout, factsFile, memory, node, shop } from "./shop.ts";

const KEPT = [
  "# Security",
  "",
  "- Never log tokens.",
  "- Run the tests. Keep them fast.",
  "- Do not use `safeJoin` for URLs.",
  "",
];
const AGENTS = KEPT.with(
  3,
  "- Run the tests. Always use `dataFile()` for\n  paths under data. Keep them fast.\n- Paths go through `safeJoin`.",
);

describe("a flawed helper that spread over three fixes and a derived fact", () => {
  const repository = shop();
  const { commit, handlers, options, dir, stateDir } = repository;
  const origin = commit(repository.fixOf(["manuals"], false), "Contain manuals");
  const first = commit(handlers(["invoices"], "safeJoin"), "Contain invoices");
  const unrelated = commit(
    {
      [node.fileOf("terms")]:
        `${node.handler().replace("path.join(", "safeJoin(")}const safeJoin = (root, name) => path.join(root, path.basename(name));\n`,
    },
    "Contain terms with a namesake",
  );
  const wrapper =
    'const { safeJoin } = require("./paths.js");\nexports.dataFile = function dataFile(root, name) {\n  return safeJoin(root, name);\n};\n';
  const second = commit(
    { "src/data.js": wrapper, [node.fileOf("logos")]: node.handler("dataFile", "../data.js") },
    "Contain logos",
  );
  commit({ [node.fileOf("invoices")]: node.handler("safeJoin").replaceAll("  ", "\t") }, "Indent with tabs");
  const third = commit({ [node.fileOf("reports")]: node.handler("dataFile", "../data.js") }, "Contain reports");
  commit({ "AGENTS.md": AGENTS.join("\n") });
  const facts = factsFile(
    factAbout(),
    memory("Logo names are checked against traversal", [node.fileOf("logos"), 6, 6]),
    memory("Secrets come from the environment"),
  );

  test("the plan finds them all, leaves the unrelated fix alone, and changes nothing", async () => {
    const plan = await rollbackMemory({ ...options, name: "user-supplied paths go", facts, verify: false });
    expect(plan.fixes.map(({ commit, role }) => [commit, role])).toEqual([
      [origin, "taught"],
      [first, "reused"],
      [second, "reused"],
      [third, "reused"],
    ]);
    expect(JSON.stringify(plan)).not.toContain(unrelated);
    expect(plan.calls.map(({ file }) => file)).not.toContain(node.fileOf("terms"));
    expect(plan.facts.map(({ source, helper, action }) => [source.line, helper, action])).toEqual([
      [4, "dataFile", "retract"],
      [6, "safeJoin", "retract"],
      [1, "safeJoin", "delete_from_store"],
      [2, "dataFile", "delete_from_store"],
    ]);
    expect(repository.git("status", "--porcelain")).toBe("");
  });

  test("applying it draws the graph, and retracts only what depends on the helper", async () => {
    const { stdout, code } = await fixtrial(["memory", "rollback", "safeJoin", "--apply", "--no-verify"], {
      cwd: dir,
      env: { FIXTRIAL_STATE_DIR: stateDir },
    });
    expect(stdout).toContain(`├─ wrapped by dataFile\n│  ├─ reused by ${second.slice(0, 10)} Contain logos\n`);
    expect(stdout.match(/^\[ \] Verify \w{10} Contain \w+ again/gm)).toHaveLength(4);
    expect(readFileSync(join(dir, "AGENTS.md"), "utf8")).toBe(KEPT.join("\n"));
    expect(repository.git("status", "--porcelain")).toBe("M AGENTS.md");
    expect(code).toBe(0);
  });
});

test("a copy under another name is downstream and tried again, and a sentence that also teaches a good helper is left to a person", async () => {
  const repository = shop(node, { "src/html.js": "exports.escapeHtml = (text) => text;\n" });
  repository.commit(repository.fixOf(["manuals"], false));
  const copy = node.helperText(false).replaceAll("safeJoin", "within").replaceAll("file", "target");
  const agents = "Use `within` and `escapeHtml`.\n";
  const commit = repository.commit({
    "src/within.js": copy,
    [node.fileOf("logos")]: node.handler("within", "../within.js"),
    "CLAUDE.md": agents,
  });
  const done = await rollbackMemory({ ...repository.options, name: "safeJoin", apply: true });
  expect(done.fixes.map(({ again }) => again.verdict)).toEqual(["rejected", "rejected"]);
  expect(done).toMatchObject({
    helpers: ["safeJoin", "within"],
    fixes: [{}, { commit }],
    facts: [{ action: "edit" }],
    changed_files: [],
  });
  await expect(rollbackMemory({ ...repository.options, name: "safeJion" })).rejects.toThrow("knows safeJion");
});
