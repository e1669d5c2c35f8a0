import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../../model/errors.ts";
import { type Finished, run } from "../../process/run.ts";
import { withScratch } from "../../process/scratch.ts";
import { maskValue } from "../../record/mask.ts";
import type { Agent, Reply, Request } from "./agent.ts";

export interface Question extends Pick<Request, "prompt" | "model" | "dollarsLeft"> {
  /** The agent's working folder. */
  folder: string;
  timeoutSeconds: number;
}

const MAX_OUTPUT_MEGABYTES = 64;
const MAX_ANSWER = 20_000;
const SHELL_FOUND_NO_COMMAND = 127;

/** These would lead the agent, or its git, out of the copy: to the repository, the records or the ledger. */
const WITHHELD = /^(FIXTRIAL_|GIT_(?!CONFIG_|SSL_|EXEC_PATH)|(OLD)?PWD$|INIT_CWD$)/;

/** Runs the agent once, as the user and outside the sandbox, because it needs its login and the network. */
export function ask(agent: Agent, { folder, timeoutSeconds, ...question }: Question): Promise<Reply> {
  return withScratch(async (scratch) => {
    const request = { ...question, promptFile: join(scratch, "prompt.md"), usageFile: join(scratch, "usage.json") };
    await writeFile(request.promptFile, request.prompt);
    const argv = agent.argv(request);
    const env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !WITHHELD.test(name))),
      FIXTRIAL_PROMPT_FILE: request.promptFile,
      FIXTRIAL_USAGE_FILE: request.usageFile,
      FIXTRIAL_MODEL: request.model,
    };
    const limits = { timeoutMs: timeoutSeconds * 1000, maxOutputBytes: MAX_OUTPUT_MEGABYTES * 2 ** 20 };
    const finished = await run({ argv, cwd: folder, env }, limits, argv.includes(request.prompt) ? "" : request.prompt);
    if (finished.ending === "not_started" || finished.code === SHELL_FOUND_NO_COMMAND) {
      throw new InputError(`The agent could not be started (${complaintOf(finished)}). ${agent.remedy}`);
    }
    const reply = agent.read(finished.stdout.toString(), request);
    const unread = reply ? undefined : `Its output is not in the format that ${agent.name} documents.`;
    return maskValue({
      answer: reply?.answer.slice(-MAX_ANSWER) ?? "",
      usage: reply?.usage ?? {},
      failure: reply?.failure ?? breakdownOf(finished, timeoutSeconds) ?? unread,
    });
  });
}

function breakdownOf(finished: Finished, timeoutSeconds: number): string | undefined {
  if (finished.ending === "timed_out") return `It was stopped after ${timeoutSeconds} s (see --timeout).`;
  if (finished.ending === "flooded") return `It printed more than ${MAX_OUTPUT_MEGABYTES} MB.`;
  return finished.code === 0 ? undefined : `It ended with ${finished.code ?? "a signal"}: ${complaintOf(finished)}`;
}

function complaintOf({ stderr }: Finished): string {
  return stderr.toString().trim().replace(/\s+/g, " ").slice(-400) || "no message";
}
