import { startChecks } from "../../src/ecosystems/checks.ts";
import { finish } from "../../src/process/run.ts";
import { openSandbox } from "../../src/sandbox/open.ts";
import { type Files, makeRepository, temporaryFolder } from "./repository.ts";

/** Runs the checks on a change to a repository, or to a new one that holds these files. */
export async function check(project, changes: Files, options = {}) {
  const repository = typeof project.fix === "function" ? project : makeRepository(project);
  const sandbox = options.sandbox ?? (await openSandbox());
  const running = startChecks({
    sandbox,
    fix: await repository.fix(changes),
    checkout: repository.dir,
    stateDir: repository.stateDir,
    scratch: temporaryFolder(),
    alertFiles: [],
    ...options,
  });
  const [observed, base, head] = await Promise.all([running.observed, running.base, running.head]);
  /** What a program's likeliest start command prints. */
  const start = async ({ workspace, directory, startCommands: [{ argv, env }] }) => {
    const child = await sandbox.start(workspace, { argv, env, directory });
    const { stdout, stderr } = await finish(child, { timeoutMs: 60_000, maxOutputBytes: 1 << 20 });
    return Buffer.concat([stdout, stderr]).toString().trim();
  };
  return { ...observed, programs: { base, head }, start };
}

/** Each run as its cases' statuses by name. */
export function statuses({ tests }) {
  return tests.map((run) => Object.fromEntries(run.cases.map((test) => [test.name, test.status])));
}

export const json = (value) => JSON.stringify(value, null, 2);
