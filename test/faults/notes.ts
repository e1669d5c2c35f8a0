import { readdirSync, readFileSync } from "node:fs";
import { expect } from "vitest";
import { service } from "../oracle/subject.ts";
import { fixtrial } from "../support/cli.ts";
import { type Files, makeRepository, temporaryFolder } from "../support/repository.ts";

const HANDLER = `  if (url.pathname === "/note") {
    const name = url.searchParams.get("name");
    return fs.readFileSync(path.join("notes", name), "utf8");
  }`;

/** A service with a path traversal in `server.js`. */
export const NOTES = service(HANDLER, {
  "notes/today.txt": "Buy tea",
  "README.md": "`GET /note?name=today.txt` gives a note.",
});
export const FLAWED = NOTES["server.js"] as string;
export const SOUND = FLAWED.replace('"notes", name', '"notes", path.basename(name)');
export const LINE = FLAWED.split("\n").findIndex((line) => line.includes("readFileSync")) + 1;

/** The code with a statement that runs for each name that tries to leave the folder. */
export function onProbe(statement: string, code = SOUND) {
  return code.replace("    return fs.read", (read) => `    if (name.includes("..")) { ${statement} }\n${read}`);
}

/** A repository, and the command pointed at it. Each command's processes can be told by their temporary folder. */
export function project(files: Files = NOTES, alert = `server.js:${LINE}`, cwe = "22") {
  const repository = makeRepository(files);
  const env = { FIXTRIAL_STATE_DIR: repository.stateDir, TMPDIR: temporaryFolder() };
  const verifyArgs = ["verify", `--repo=${repository.dir}`, `--alert=${alert}`, `--cwe=${cwe}`, "--format=json"];

  /** Whatever the verdict, there is one, with no stack trace and nothing left running. */
  const verify = async (...args: string[]) => {
    const { code, stdout, stderr } = await fixtrial([...verifyArgs, ...args], { env });
    expect([0, 1, 3], stderr).toContain(code);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(stdout).not.toContain("error in Fixtrial");
    const { attempts, record } = JSON.parse(stdout);
    const { observations } = JSON.parse(readFileSync(record, "utf8"));
    const { oracle } = observations.alerts[0];
    const gaps = oracle?.gaps.map(({ reason }) => reason).join("\n");
    return { result: attempts[0].failure_class ?? attempts[0].verdict, attempt: attempts[0], record, oracle, gaps };
  };

  const tryFix = async (changes: Files, ...args: string[]) => {
    const trial = await verify("--base=main", `--head=${repository.branch("fix", changes)}`, ...args);
    await expect.poll(strays, { timeout: 20_000 }).toEqual([]);
    expect(readdirSync(env.TMPDIR)).toEqual([]);
    return trial;
  };

  /** Processes that the command started, or that have one of its scratch folders mounted. */
  const strays = () =>
    readdirSync("/proc")
      .filter((pid) => /^\d+$/.test(pid))
      .filter((pid) => ["environ", "mountinfo"].some((file) => ofProcess(pid, file).includes(env.TMPDIR)))
      .map((pid) => ofProcess(pid, "cmdline"));

  return { ...repository, env, verifyArgs, verify, tryFix, strays };
}

function ofProcess(pid: string, file: string) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return "";
  }
}
