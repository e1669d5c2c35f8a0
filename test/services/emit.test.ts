import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ALERTS, exampleRepository, patchOf } from "../support/example.ts";
import { alertedProject } from "./support.ts";

test("the test of an incomplete fix fails with it, passes with the sound fix, and leaves nothing behind", async () => {
  const { run, dir, git } = exampleRepository();
  const { code, stderr } = await run(["verify", "--alerts", ALERTS, "--patch", patchOf("incomplete"), "--emit-tests"]);
  const [, file] = /^Wrote (\S+): .* for node:test\. This fix fails/m.exec(stderr) ?? [];
  expect([code, file], stderr).toEqual([1, expect.stringMatching(/^test\/path-traversal-.*\.test\.js$/)]);
  expect(readFileSync(join(dir, file), "utf8")).not.toContain("/sandbox");

  const statusWith = (fix: string) => {
    git("checkout", "--", ".");
    execFileSync("git", ["apply", patchOf(fix)], { cwd: dir });
    return spawnSync(process.execPath, ["--test", file], { cwd: dir }).status;
  };
  expect([statusWith("incomplete"), statusWith("sound")]).toEqual([1, 0]);
  expect(git("ls-files", "--others")).toBe(file);
});

async function emitted(project, fix) {
  const tests = [];
  await project.trial(fix, { onTest: (found) => tests.push(found) });
  return tests[0];
}

const SHELL = {
  "index.js": 'exports.shout = (word) => require("node:child_process").execSync("echo " + word).toString(); // alert\n',
  "test/shout.test.js": 'it("shouts", () => { require("..").shout("hello"); });\n',
};

test.each([
  ["Jest", "jest", { devDependencies: { jest: "29.7.0" } }],
  ["Vitest", "vitest run --globals", { packages: ["vitest"] }],
])("a library gets a %s test that fails on base and passes with the fix", async (name, script, manifest) => {
  const project = alertedProject(SHELL, 78, { scripts: { test: script }, ...manifest });
  const { test: written, note } = await emitted(project, ['execSync("echo " + word)', 'execFileSync("echo", [word])']);
  expect(note).toContain(`for ${name}. In the sandbox it fails on base and passes with the fix.`);
  expect(written.text).toContain('library.shout("hello")');
});

test("a Python library gets a pytest test", async () => {
  const files = {
    "requirements.txt": "pytest==8.3.4\n",
    "shout.py":
      'import subprocess\n\n\ndef shout(word):\n    return subprocess.check_output("echo " + word, shell=True, text=True)  # alert\n',
    "tests/test_shout.py": 'from shout import shout\n\n\ndef test_shouts():\n    assert shout("hello") == "hello\\n"\n',
  };
  const { test: written, note } = await emitted(alertedProject(files, 78), [
    '"echo " + word, shell=True',
    '["echo", word]',
  ]);
  expect(note).toContain("for pytest. In the sandbox it fails on base and passes with the fix.");
  expect(written.file).toBe("tests/test_command_injection_shout_5.py");
});

test("an effect that only a sensor sees is said to have no test", async () => {
  const files = {
    "index.js": 'exports.find = (name) => "SELECT * FROM pets WHERE name = \'" + name + "\'"; // alert\n',
  };
  const { test: written, note } = await emitted(alertedProject(files, 89), [
    "+ name +",
    '+ String(name).replaceAll("\'", "\'\'") +',
  ]);
  expect([written, note]).toEqual([null, expect.stringMatching(/^No test for index.js:1: .*passes on base/)]);
});
