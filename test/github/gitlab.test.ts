import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { CLI } from "../support/cli.ts";
import { ALERTS, exampleRepository, filesIn } from "../support/example.ts";
import { temporaryFolder } from "../support/repository.ts";
import { INCOMPLETE } from "./project.ts";
import { ROOT } from "./runner.ts";

test("the documented GitLab job rejects a fix in a public project, and leaves no attack in a log or a file", () => {
  const [, job] = /```yaml\n(fixtrial:[^]*?)```/.exec(readFileSync(join(ROOT, "docs/ci.md"), "utf8"));
  const project = exampleRepository({ "base.sarif": readFileSync(ALERTS) });
  const bin = temporaryFolder();
  symlinkSync(CLI, join(bin, "fixtrial"));
  const env = {
    PATH: `${bin}:${process.env.PATH}`,
    FIXTRIAL_STATE_DIR: project.stateDir,
    CI_PROJECT_VISIBILITY: "public",
    CI_MERGE_REQUEST_DIFF_BASE_SHA: project.base,
    CI_COMMIT_SHA: project.branch("fix", INCOMPLETE),
  };
  const script = parse(job).fixtrial.script.join("\n");
  const { status, stdout, stderr } = spawnSync("sh", ["-ec", script], { cwd: project.dir, env, encoding: "utf8" });

  expect([status, stdout]).toEqual([
    1,
    expect.stringMatching(/fixtrial verify --alerts base.sarif --base \w{40} --head/),
  ]);
  const files = [readFileSync(join(project.dir, "fixtrial.xml"), "utf8"), ...Object.values(filesIn(project.stateDir))];
  expect(files[0]).toContain('failures="1"');
  expect([stdout, stderr, files].join()).not.toMatch(/name=\.\.|pictures\.js/);
});
