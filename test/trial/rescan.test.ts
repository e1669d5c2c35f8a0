import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { verify } from "../../src/index.ts";
import { ALERTS, exampleRepository, patchOf, scanOf, SOUND } from "../support/example.ts";

const installed = (path) => fileURLToPath(new URL(`../../node_modules/${path}`, import.meta.url));

async function tried(repository, options) {
  const { record } = await verify({ repo: repository.dir, stateDir: repository.stateDir, ...options });
  return { attempt: record.attempts[0], rescan: record.observations.rescan };
}

test("the configured scanner runs on both revisions, and an alert that it keeps open on safe behaviour is labelled", async () => {
  const rule = { selector: "CallExpression[callee.name='readFile']", message: "A file is read from a computed path." };
  const repository = exampleRepository({
    "eslint.config.js": `export default [{ rules: { "no-restricted-syntax": ["warn", ${JSON.stringify(rule)}] } }];\n`,
    "fixtrial.yml": `scanner: ${installed(".bin/eslint")} --format ${installed("@microsoft/eslint-formatter-sarif/sarif.js")} src\n`,
  });
  const alerts = [
    {
      id: "a1",
      tool: "ESLint",
      rule: "no-restricted-syntax",
      cwe: [22],
      message: rule.message,
      origin: "other_tool",
      file: "src/manuals.js",
      line: 8,
      flow: [],
    },
  ];
  expect(await tried(repository, { alerts, patch: patchOf("sound") })).toMatchObject({
    rescan: {
      source: "command",
      failure: null,
      alerts: { a1: { status: "open", detail: expect.stringContaining("src/manuals.js:9") } },
      new_alerts: [],
    },
    attempt: { verdict: "accepted", label: "alert_open_behaviour_safe" },
  });
});

test("a scanner that prints no SARIF keeps a sound fix from being accepted", async () => {
  const repository = exampleRepository({ "fixtrial.yml": "scanner: echo out of licences >&2; exit 7\n" });
  const { attempt } = await tried(repository, { alerts: ALERTS, patch: patchOf("sound") });
  expect(attempt).toMatchObject({
    failure_class: "infrastructure",
    reason: expect.stringMatching(/exited with 7.*out of licences/),
  });
});

test("a new alert on a changed line is probed, and rejects the fix once it is exposed", async () => {
  const repository = exampleRepository();
  const server = repository.git("show", "main:src/server.js");
  const head = repository.branch("fix", {
    ...SOUND,
    "src/server.js": `${server.replace('"text/plain", "No such file"', '"text/html", `<p>No file ${name}</p>`')}\n`,
  });
  const { attempt, rescan } = await tried(repository, {
    alerts: ALERTS,
    head,
    rescan: scanOf(["src/server.js", 15, "js/reflected-xss"]),
  });
  expect(rescan.new_alerts).toMatchObject([
    { line: 15, blames_fix: true, exposure: { input: expect.stringContaining("name=") } },
  ]);
  expect(attempt).toMatchObject({ verdict: "rejected", failure_class: "semantic_incomplete" });
});
