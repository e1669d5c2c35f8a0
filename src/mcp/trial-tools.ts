import * as z from "zod";
import { Attempt, Verdict } from "../model/attempt.ts";
import { render } from "../report/formats.ts";
import type { Trial } from "../trial/conclude.ts";
import type { NamedFix, Settings } from "../trial/options.ts";
import { triage } from "../trial/triage.ts";
import { verify } from "../trial/verify.ts";
import { type Context, fileIn, type Tool } from "./tool.ts";

const Input = z.strictObject({
  base: z
    .string()
    .optional()
    .describe("The revision without the change. Default: the merge base with the default branch."),
  head: z
    .string()
    .optional()
    .describe("The revision with the change. Default: the working tree, uncommitted edits included."),
  patch: z.string().optional().describe("In place of head: a patch file in the repository."),
  alerts: z.string().optional().describe("A scan of base, as a SARIF file in the repository."),
  alert: z.array(z.string()).optional().describe('The alerts to try, each as "FILE:LINE" on base, before the fix.'),
  cwe: z.array(z.int().positive()).optional().describe("The weakness of `alert`, such as [22], when there is no scan."),
  rescan: z.string().optional().describe("A scan of the fix, as a SARIF file in the repository."),
  description: z.string().max(100_000).optional().describe("Your account of the fix, with any doubts."),
});

const VerifyInput = Input.extend({
  skipChecks: z.boolean().optional().describe("Leave the build and the tests to CI, and let the oracle decide."),
});

const Output = z.object({
  verdict: Verdict,
  record: z.string().nullable().describe("The path of the evidence record."),
  attempts: z.array(
    Attempt.pick({
      alert: true,
      verdict: true,
      failure_class: true,
      reason: true,
      next_step: true,
      fix_shape: true,
      siblings: true,
    }),
  ),
});

export const triageTool: Tool<typeof Input, typeof Output> = {
  name: "triage",
  description:
    "Reads a security fix as a reviewer would, and runs no project code. Finds weakened tests, silenced scanners, changes out of scope and the same weakness elsewhere. It cannot show that a code fix works: use verify for that.",
  runsProjectCode: false,
  input: Input,
  output: Output,
  call: async (input, context) => answerFrom(await triage(optionsOf(input, context)), null),
};

export const verifyTool: Tool<typeof VerifyInput, typeof Output> = {
  name: "verify",
  description:
    "Runs the project before and after a security fix in a sandbox, and says whether the attack stops, legitimate use survives and the tests pass. A rejection comes with the input that shows it. Mend the cause, not that input: every call uses new markers.",
  runsProjectCode: true,
  input: VerifyInput,
  output: Output,
  async call(input, context) {
    const { sandbox, ledger, fixer, progress } = context;
    const settings = { sandbox, ledger, fixer, progress, provisional: true };
    const trial = await verify({ ...optionsOf(input, context), ...settings });
    return answerFrom(trial, trial.recordFile);
  },
};

function optionsOf(input: z.output<typeof VerifyInput>, { repository }: Context): NamedFix & Settings {
  const [patch, alerts, rescan] = [input.patch, input.alerts, input.rescan].map((path) => fileIn(repository, path));
  return { ...input, patch, alerts, rescan, repo: repository.root, stateDir: repository.stateDir };
}

async function answerFrom(trial: Trial, recordFile: string | null): ReturnType<typeof verifyTool.call> {
  return {
    data: Output.parse({ ...trial, record: recordFile }),
    text: await render(trial.record, "text", { recordFile }),
  };
}
