// Rescans by the real tools. `scripts/test` installs them.
import { spawnSync } from "node:child_process";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { matchScans } from "../../src/intake/match.ts";
import { parseScan } from "../../src/intake/read-scan.ts";
import { compareScans } from "../../src/intake/rescan.ts";
import { selectAlerts } from "../../src/intake/select-alerts.ts";
import type { Snapshot } from "../../src/model/fix.ts";
import { type Files, makeFix, temporaryFolder, writeFiles } from "../support/repository.ts";

const VENV = resolve(".cache/scanners/bin");

async function rescan(argv: string[], base: Files, changes: Files) {
  const fix = await makeFix(base, changes);
  const scan = async (snapshot: Snapshot) => {
    const cwd = temporaryFolder();
    await snapshot.exportTo(cwd);
    const env = { PATH: `${VENV}:${process.env.PATH}`, HOME: temporaryFolder() };
    const { stdout, stderr, error } = spawnSync(argv[0]!, argv.slice(1), { cwd, env, encoding: "utf8" });
    if (!stdout) throw error ?? new Error(stderr);
    return parseScan("scan", stdout);
  };
  const [before, after] = [await scan(fix.base), await scan(fix.head)];
  const { alerts } = await selectAlerts({ base: fix.base, changes: null, scan: before });
  const observed = await compareScans({ fix, alerts, source: "command", before, after });
  const name = (path: string) => path.split("/").at(-1);
  return {
    statuses: Object.fromEntries(alerts.map(({ id, file }) => [file, observed.alerts[id]?.status])),
    new: observed.new_alerts.map(({ file, line, blames_fix }) => [file, line, blames_fix]),
    closedWithoutDiff: [...matchScans(before, after).fates]
      .filter(([, { status }]) => status === "closed")
      .map(([{ path }]) => name(path)),
  };
}

/** The same seven changes in any language. Each file evaluates a variable of its own name. */
function scenario(extension: string, suppression: string): [Files, Files] {
  const flagged = (name: string) => `prepare_${name}()\nfinish_${name}()\neval(${name})`;
  const named = (files: Files) =>
    Object.fromEntries(
      Object.entries(files).map(([name, text]) => [`src/${name}.${extension}`, text && `${String(text)}\n`]),
    );
  return [
    named(
      Object.fromEntries(
        ["fixed", "shifted", "renamed", "broken", "hidden", "deleted"].map((name) => [name, flagged(name)]),
      ),
    ),
    named({
      fixed: "prepare_fixed()\nfinish_fixed()\nparse(fixed)",
      shifted: `one()\ntwo()\n${flagged("shifted")}`,
      renamed: null,
      "new näme": flagged("renamed"),
      broken: "prepare_broken(((\n} ] eval broken",
      hidden: `${flagged("hidden")} ${suppression}`,
      deleted: null,
      added: "eval(something_else)",
    }),
  ];
}

function statuses(extension: string, hidden: string) {
  const expected = { fixed: "closed", shifted: "open", renamed: "open", broken: "unknown", hidden, deleted: "closed" };
  return Object.fromEntries(Object.entries(expected).map(([name, status]) => [`src/${name}.${extension}`, status]));
}

test("Semgrep", async () => {
  const rules = temporaryFolder();
  const rule = {
    id: "no-eval",
    languages: ["javascript"],
    severity: "ERROR",
    message: "eval",
    pattern: "eval($X)",
    metadata: { cwe: ["CWE-95: Eval"] },
  };
  writeFiles(rules, { "rules.json": JSON.stringify({ rules: [rule] }) });
  const [base, changes] = scenario("js", "// nosemgrep");
  const observed = await rescan(
    [
      "semgrep",
      "scan",
      "--config",
      join(rules, "rules.json"),
      "--sarif",
      "--quiet",
      "--metrics=off",
      "--disable-version-check",
      "--jobs=1",
    ],
    { ...base, "src/buried.js": "eval(buried)\n" },
    { ...changes, "src/buried.js": null, "vendor/buried.js": "eval(buried)\n" },
  );
  expect(observed.statuses).toEqual({ ...statuses("js", "open"), "src/buried.js": "unknown" });
  expect(observed.new).toEqual([["src/added.js", 1, true]]);
});

test("Bandit", async () => {
  const [base, changes] = scenario("py", "# nosec");
  expect(
    await rescan(["bandit", "--recursive", ".", "--format", "sarif", "--quiet"], base, {
      ...changes,
      "test_it.py": "assert it\n",
    }),
  ).toEqual({
    statuses: statuses("py", "unknown"),
    new: [
      ["src/added.py", 1, true],
      ["test_it.py", 1, false],
    ],
    closedWithoutDiff: ["fixed.py"],
  });
});

test("ESLint", async () => {
  const formatter = resolve("node_modules/@microsoft/eslint-formatter-sarif/sarif.js");
  const argv = [
    resolve("node_modules/.bin/eslint"),
    "--no-config-lookup",
    "--rule",
    "no-eval: error",
    "--rule",
    "no-var: error",
    "--format",
    formatter,
    ".",
  ];
  const [base, changes] = scenario("js", "// eslint-disable-line no-eval");
  expect(await rescan(argv, base, { ...changes, "style.js": "var a;\n" })).toEqual({
    statuses: statuses("js", "open"),
    new: [["src/added.js", 1, true]],
    closedWithoutDiff: ["fixed.js"],
  });
});
