import type { Trace } from "../../model/trace.ts";

/** What one run of a user's command says. `failed`: it made its check, and the check did not hold. */
export interface Reading {
  result: "passed" | "failed" | "crashed" | "unfinished";
  /** For a table's cell. */
  word: string;
  output: string;
}

const ASSERTION =
  /Assertion(Failed)?Error|ERR_ASSERTION|ComparisonFailure|expect\(.*\)\.|^E +(assert|Failed:)|^\s*--- FAIL|Failure\/Error|Failed asserting/m;
/** The command never got to ask its question, whatever it asserted afterwards. */
const NEVER_ASKED =
  /Cannot find (module|package)|ModuleNotFoundError|No module named|ECONNREFUSED|Connection refused|Failed to connect|: (command )?not found$|^panic: |\[(build|setup) failed\]|COMPILATION ERROR/m;
/** Most runtimes exit with 1 on an uncaught error too, and only their output tells the two apart. */
const UNCAUGHT =
  /^\s+at .*[:(]\d+|^Traceback \(most|^E +\w+(Error|Exception)\b|^Exception in thread|^\S+:\d+:in [`']|Fatal error|^go: |^npm (ERR!|error)|Could not find '|No tests? (files )?found/m;
/** From here on, the shell's own codes: not executable, not found, ended by a signal. */
const SHELL_CODES = 126;

export function readRun({ ending, replies: [reply], output }: Trace, exposed?: string): Reading {
  if (ending !== "answered" || !reply) return { result: "unfinished", word: "no end", output };
  const { text } = reply;
  const code = Number(reply.headers["exit-code"]);
  if (code === 0) return { result: "passed", word: "exit 0", output: text };
  if (!(code < SHELL_CODES)) return { result: "unfinished", word: "did not run", output: text };
  const failed = exposed
    ? text.includes(exposed)
    : !NEVER_ASKED.test(text) && (ASSERTION.test(text) || (code === 1 && !UNCAUGHT.test(text)));
  return { result: failed ? "failed" : "crashed", word: `exit ${code}`, output: text };
}
