import * as z from "zod";
import { totalOf } from "../usage.ts";
import { type Agent, jsonIn, option } from "./agent.ts";

const count = z.number().nonnegative().default(0);
const Result = z.object({
  type: z.literal("result"),
  subtype: z.string(),
  is_error: z.boolean(),
  result: z.string().nullish(),
  total_cost_usd: z.number().nonnegative().nullish(),
  modelUsage: z
    .record(
      z.string(),
      z.object({
        inputTokens: count,
        outputTokens: count,
        cacheReadInputTokens: count,
        cacheCreationInputTokens: count,
      }),
    )
    .nullish(),
});

export const claude: Agent = {
  name: "claude",
  remedy: "Install it: npm install --global @anthropic-ai/claude-code",
  reports: ["dollars", "tokens"],
  argv: ({ model, dollarsLeft }) => [
    // Without safe mode, `-p` would trust the repository's own hooks and servers.
    ..."claude -p --output-format json --safe-mode --no-session-persistence --permission-mode acceptEdits".split(" "),
    ...option("--model", model),
    ...option("--max-budget-usd", dollarsLeft?.toFixed(4)),
    ...option("--tools", "Read,Edit,Write,Glob,Grep"),
  ],
  read(stdout) {
    const result = jsonIn(stdout, Result);
    if (!result) return undefined;
    const tokens = Object.values(result.modelUsage ?? {}).map((used) => ({
      input_tokens: used.inputTokens + used.cacheReadInputTokens + used.cacheCreationInputTokens,
      output_tokens: used.outputTokens,
    }));
    const answer = result.result ?? "";
    return {
      answer,
      usage: totalOf([...tokens, { cost_usd: result.total_cost_usd ?? undefined }]),
      // A failed API call can come with the subtype `success`.
      failure: result.is_error ? answer || result.subtype : undefined,
    };
  },
};
