import { execFile } from "node:child_process";
import { cpSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { beforeAll, describe, expect, test } from "vitest";
import { ALERTS, exampleRepository, patchOf } from "../support/example.ts";
import { makeRepository, temporaryFolder, writeFiles } from "../support/repository.ts";

/** A user's shell has none of what `npm test` exports, such as this repository's `ignore-scripts`. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache))/.test(name)),
);
const run = (cwd, program, ...args) => promisify(execFile)(program, args, { cwd, env });

/** The working tree as a fresh clone would have it. Building there leaves alone the `dist/` that other tests run. */
const clone = makeRepository({});
beforeAll(async () => {
  const { stdout } = await run(".", "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const file of stdout.split("\0").filter(existsSync)) cpSync(file, join(clone.dir, file));
  clone.commit({});
});

async function projectWith(...packages) {
  const project = temporaryFolder();
  writeFiles(project, { "package.json": '{ "private": true, "type": "module" }' });
  await run(project, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", ...packages);
  return project;
}

async function verified(project, repository, ...args) {
  const command = join(project, "node_modules/.bin/fixtrial");
  const { stdout, stderr } = await run(repository.dir, command, "verify", "--format=json", ...args).catch((end) => end);
  expect(stdout, stderr).not.toBe("");
  const { verdict, observations } = JSON.parse(stdout);
  return { verdict, ...observations.alerts[0].oracle };
}

const SENSED = { baseline_exposed: true, open: [], evidence: expect.arrayContaining(["Node sensor"]) };

test("installed from a git URL, the command verifies a fix", async () => {
  const project = await projectWith(`git+file://${clone.dir}`);
  const args = ["--alerts", ALERTS, "--patch", patchOf("sound")];
  expect(await verified(project, exampleRepository(), ...args)).toMatchObject({ verdict: "accepted", ...SENSED });
});

describe("installed from npm pack", () => {
  let project;
  beforeAll(async () => {
    symlinkSync(resolve("node_modules"), join(clone.dir, "node_modules"));
    await run(clone.dir, "npm", "run", "build");
    const [{ filename }] = JSON.parse((await run(clone.dir, "npm", "pack", "--json")).stdout);
    const { devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
    project = await projectWith(join(clone.dir, filename), `@types/node@${devDependencies["@types/node"]}`);
    cpSync("examples/library/gate.ts", join(project, "gate.ts"));
  });

  test("the example dashboard finds its records", async () => {
    await run(project, join(project, "node_modules/.bin/fixtrial"), "dashboard", "--example", "--export", "site");
    expect(readFileSync(join(project, "site/index.html"), "utf8")).toContain("The weakness is still there");
  });

  test("the command probes TypeScript, which takes the installed compiler", async () => {
    const source = (guard) => `import { readFileSync } from "node:fs";
      import path from "node:path";
      const NOTES: string = path.resolve("notes");
      export function readNote(name: string): string {
        const file = path.join(NOTES, name);${guard}
        return readFileSync(file, "utf8");
      }\n`;
    const repository = makeRepository({
      "package.json": '{ "name": "notes", "type": "module", "main": "index.ts" }',
      "notes/first.txt": "A note",
      "index.ts": source(""),
    });
    repository.branch("fix", {
      "index.ts": source('\n if (!file.startsWith(NOTES + path.sep)) throw new Error("No");'),
    });
    const args = ["--head=fix", "--alert=index.ts:6", "--cwe=22"];
    expect(await verified(project, repository, ...args)).toMatchObject(SENSED);
  });

  test("the library example compiles against the published types, and runs", async () => {
    writeFiles(project, {
      "misuse.ts": 'import { verify } from "fixtrial";\n// @ts-expect-error\nawait verify({ seed: "one" });\n',
    });
    await run(project, resolve("node_modules/.bin/tsc"), "--strict", "--module", "nodenext", "gate.ts", "misuse.ts");
    const { stdout } = await run(
      project,
      process.execPath,
      "gate.js",
      exampleRepository().dir,
      ALERTS,
      patchOf("sound"),
    );
    expect(stdout).toMatch(/^src\/manuals.js:8 fixed\n.*accepted/);
  });

  test("bundled packages come with their licences", () => {
    const notices = readFileSync(join(project, "node_modules/fixtrial/dist/THIRD-PARTY-NOTICES.txt"), "utf8");
    expect(notices).toContain(readFileSync("node_modules/commander/LICENSE", "utf8").trim());
    expect(existsSync(join(project, "node_modules/commander"))).toBe(false);
  });
});
