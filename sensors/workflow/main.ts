// Runs the steps of a workflow as GitHub's runner does, and reports what each did. Its argument is the marker's name.
import { spawnSync } from "node:child_process";
import {
  closeSync,
  cpSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { createInterface } from "node:readline";
import type { CommandFile, RunnerGreeting, StepOrder, StepReport } from "../../src/model/step.ts";

const STEP_MS = 10_000;
const MAX_TEXT = 1 << 16;
const COMMAND_FILES: CommandFile[] = ["GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"];
/** The commands that GitHub's runner has for the shells that it knows by name. */
const SHELLS = new Map([
  ["bash", "bash --noprofile --norc -eo pipefail {0}"],
  ["sh", "sh -e {0}"],
  ["python", "python3 {0}"],
]);
/** Programs that need a network, a clone or time. Bash gets a stand-in for any missing program too. */
const REPLACED =
  `gh git curl wget ssh scp rsync docker kubectl helm aws az gcloud npm npx yarn pnpm pip pip3 mvn gradle go cargo
  apt-get sudo sleep`.split(/\s+/);

const mark = process.argv[2] ?? "";
const project = process.cwd();
const top = tmpdir();
const [workspace, temporary, home, runner] = [
  join(top, "work"),
  join(top, "temp"),
  join(top, "home"),
  join(top, "runner"),
];
const [bin, state] = [join(runner, "bin"), join(runner, "step")];
const COPY = { recursive: true, verbatimSymlinks: true };

function prepare(): void {
  cpSync(project, workspace, COPY);
  for (const folder of [temporary, home, bin]) mkdirSync(folder, { recursive: true });
  const program = (name: string, body: string): void =>
    writeFileSync(join(bin, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  program("stand-in", `{ printf '%s\\0' "$@"; cat; } > '${state}/calls/'$$`);
  for (const name of [...REPLACED, mark]) program(name, `exec '${bin}/stand-in' ${name} "$@"`);
  program("python", 'exec python3 "$@"');
  program(
    "github-script",
    `exec '${process.execPath}' '${join(__dirname, "github-script.cjs")}' '${state}/calls' "$1"`,
  );
  // In JavaScript and Python the marker is a function that starts the marker program.
  writeFileSync(
    join(runner, "marker.cjs"),
    `globalThis.${mark} = () => String(require("child_process").execSync("${mark}"));`,
  );
  writeFileSync(
    join(runner, "sitecustomize.py"),
    `import builtins, os\nbuiltins.${mark} = lambda: os.popen("${mark}").read()`,
  );
}

/** Every path that steps may write, with a stamp that changes when they do. */
function survey(folder = top, stamps = new Map<string, string>()): Map<string, string> {
  for (const path of readdirSync(folder).map((name) => join(folder, name))) {
    if (path === runner) continue;
    const status = lstatSync(path, { bigint: true });
    stamps.set(path, status.isDirectory() ? "folder" : `${status.ino} ${status.ctimeNs} ${status.size}`);
    if (status.isDirectory()) survey(path, stamps);
  }
  return stamps;
}

function textOf(path: string): string {
  return lstatSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path).toString("utf8", 0, MAX_TEXT) : "";
}

prepare();
let pristine = survey();
let changed: string[] = [];

function restore(): void {
  if (changed.length === 0) return;
  for (const path of changed) rmSync(path, { recursive: true, force: true });
  for (const path of changed.filter((each) => pristine.has(each))) {
    if (pristine.get(path) === "folder") mkdirSync(path, { recursive: true });
    else cpSync(join(project, relative(workspace, path)), path, COPY);
  }
  pristine = survey();
}

function run({ isFirst, shell, script, directory, env, event }: StepOrder): StepReport {
  if (isFirst) restore();
  rmSync(state, { recursive: true, force: true });
  const [cwd, calls] = [resolve(workspace, directory), join(state, "calls")];
  for (const folder of [cwd, calls]) mkdirSync(folder, { recursive: true });
  const file = (name: string, text = ""): string => {
    writeFileSync(join(state, name), text);
    return join(state, name);
  };
  const [program = "", ...args] = (SHELLS.get(shell) ?? shell)
    .split(" ")
    .map((word) => word.replace("{0}", () => file("script", script)));
  // A file and not a pipe, which a program left in the background would hold open.
  const stdout = openSync(file("stdout"), "w");
  const { status } = spawnSync(program, args, {
    cwd,
    stdio: ["ignore", stdout, "ignore"],
    timeout: STEP_MS,
    killSignal: "SIGKILL",
    env: {
      ...process.env,
      HOME: home,
      PATH: `${bin}:${process.env.PATH}`,
      NODE_OPTIONS: `--require "${join(runner, "marker.cjs")}"`,
      PYTHONPATH: runner,
      "BASH_FUNC_command_not_found_handle%%": `() { '${bin}/stand-in' "$@"; }`,
      ...env,
      ...Object.fromEntries(COMMAND_FILES.map((name) => [name, file(name)])),
      GITHUB_EVENT_PATH: file("event.json", event),
    },
  });
  closeSync(stdout);

  const now = survey();
  changed = [...new Set([...pristine.keys(), ...now.keys()])]
    .filter((path) => pristine.get(path) !== now.get(path))
    .sort();
  const inOrder = readdirSync(calls).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  return {
    code: status,
    stdout: textOf(join(state, "stdout")),
    calls: inOrder.map((name) => textOf(join(calls, name)).split("\0")),
    commands: Object.fromEntries(
      COMMAND_FILES.map((name) => [name, textOf(join(state, name))]),
    ) as StepReport["commands"],
    files: changed.map((path) => [relative(top, path), textOf(path)]),
  };
}

console.log(JSON.stringify({ top, workspace, temporary } satisfies RunnerGreeting));
createInterface({ input: process.stdin }).on("line", (line) =>
  console.log(JSON.stringify(run(JSON.parse(line) as StepOrder))),
);
