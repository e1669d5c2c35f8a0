import { describe, expect, test } from "vitest";
import { render, triage } from "../../src/index.ts";
import { adviseOn } from "../../src/judge/convention.ts";
import { HANDLERS, node, shop } from "./shop.ts";

const triaged = (repository, changes, handler = "manuals") =>
  triage({
    ...repository.options,
    base: "main",
    head: repository.branch("fix", changes),
    alert: [`${node.fileOf(handler)}:7`],
    cwe: [22],
  });

test("every view says which convention a fix asserts, and where it holds", async () => {
  const repository = shop();
  const { record, attempts } = await triaged(repository, repository.fixOf());
  expect(attempts[0].convention).toMatchObject({ helper: "safeJoin", sound: null, recommendation: "do_not_learn" });
  for (const format of ["text", "markdown", "html", "sarif", "junit"]) {
    expect((await render(record, format)).replace(/\s+/g, " ")).toMatch(
      /user paths go through safeJoin\S+ holds in 1 of 5 places/,
    );
  }
});

test.each([
  [
    "the fix has no helper",
    {},
    { [node.fileOf("manuals")]: node.handler().replace(", name)", ", path.basename(name))") },
  ],
  ["the convention is written down", { "AGENTS.md": "Paths go through `safeJoin`.\n" }, undefined],
  ["memory is off", { "fixtrial.yml": "memory:\n  enabled: false\n" }, undefined],
])("the report is silent when %s", async (_, more, changes) => {
  const repository = shop(node, more);
  const { record } = await triaged(repository, changes ?? repository.fixOf());
  expect(await render(record, "json")).not.toContain('"convention"');
});

test.each([
  ["adopt", { exceptions: [] }, true, undefined],
  ["adopt_with_follow_up", { exceptions: [{ file: "a.js", line: 1 }] }, true, undefined],
  ["do_not_learn", { exceptions: [] }, false, undefined],
  ["do_not_learn", { exceptions: [] }, null, undefined],
  ["do_not_learn", { exceptions: [] }, true, { demonstrated: true }],
  ["do_not_learn", { exceptions: [], rival: "contain" }, true, undefined],
])(
  "the advice is %s for %j when the pattern's soundness is %s and the objection %j",
  (advice, convention, sound, objection) => {
    expect(adviseOn(convention, sound, objection).recommendation).toBe(advice);
  },
);

describe("once a convention is adopted", () => {
  const block =
    "<!-- fixtrial convention: path-traversal through safeJoin in src/**/*.js -->\n- Use it.\n<!-- end of fixtrial convention -->\n";
  const repository = shop(node, { "AGENTS.md": block });
  repository.commit(repository.fixOf(HANDLERS.slice(0, 3)));
  const told = async (changes) => {
    const { record, attempts } = await triaged(repository, changes, "terms");
    return [
      ...record.observations.diff.findings.map(({ rule, file }) => `${rule} ${file}`),
      attempts[0].convention?.rival,
    ].filter(Boolean);
  };

  test("a fix that follows it hears nothing, though another place does not", async () => {
    expect(await told(repository.handlers(["terms"], "safeJoin"))).toEqual([]);
  });

  test("a fix that goes round it is told", async () => {
    const inline = node.handler().replace(", name)", ", path.basename(name))");
    expect(await told({ [node.fileOf("terms")]: inline })).toEqual(["convention-bypassed src/routes/terms.js"]);
  });

  test("a fix that writes a second helper is told", async () => {
    const changes = {
      "src/within.js": node.helperText().replaceAll("safeJoin", "within"),
      [node.fileOf("terms")]: node.handler("within", "../within.js"),
    };
    expect(await told(changes)).toEqual(["second-helper src/within.js", "safeJoin"]);
  });
});
