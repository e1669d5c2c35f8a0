import { posix as path } from "node:path";
import type { Program } from "../../ecosystems/program.ts";
import { combine } from "../../ecosystems/provision.ts";
import { toolchainsNamedIn } from "../../ecosystems/toolchains.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { plainConfig } from "../harness/config.ts";
import { Session } from "../harness/session.ts";
import { type Reading, readRun } from "./reading.ts";

export interface Question {
  script: string;
  exposed?: string | undefined;
  /** Written once the service is up, so that nothing the fix does at its start can change them. */
  files: Map<string, string | null>;
}

export interface Subject {
  sandbox: Sandbox;
  program: Program;
  /** The revision's own text of files that the search has instrumented. */
  sources: Map<string, string | null>;
  environment: Record<string, string>;
}

export interface Answer extends Reading {
  /** What the service printed when it did not start. */
  startFailure: string | undefined;
}

const TIMEOUT_MS = 300_000;

/** Runs a command on a fresh copy of one revision. Its folder, variables and files' times are alike on both. */
export async function ask({ script, exposed, files }: Question, subject: Subject): Promise<Answer> {
  const { sandbox, program, sources, environment } = subject;
  const workspace = { ...program.workspace, ...combine(toolchainsNamedIn(script), program.workspace) };
  const session = await Session.open(plainConfig(sandbox, { ...program, workspace }, environment));
  const write = async (texts: Map<string, string | null>): Promise<void> => {
    for (const [file, text] of texts) await session.order({ op: "write", path: path.join(workspace.root, file), text });
  };
  try {
    await write(sources);
    const launched = await session.launch("service");
    await write(files);
    const reading = readRun(await session.runScript(script, TIMEOUT_MS), exposed);
    if (launched.ending !== "answered") return { ...reading, startFailure: launched.output };
    // A service that has died refuses every attack.
    const alive = await session.isServing();
    return {
      ...reading,
      startFailure: undefined,
      ...(!alive && !(exposed && reading.result === "failed") && { result: "crashed", word: "service died" }),
    };
  } finally {
    await session.close();
  }
}
