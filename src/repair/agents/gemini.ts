import * as z from "zod";
import { totalOf } from "../usage.ts";
import { type Agent, jsonIn, option } from "./agent.ts";

const count = z.number().nonnegative().default(0);
const Tokens = z.object({ prompt: count, candidates: count, thoughts: count });
const Output = z.object({
  response: z.string().default(""),
  stats: z.object({ models: z.record(z.string(), z.object({ tokens: Tokens })) }).optional(),
  error: z.object({ message: z.string() }).optional(),
});

export const gemini: Agent = {
  name: "gemini",
  remedy: "Install it: npm install --global @google/gemini-cli",
  reports: ["tokens"],
  argv: ({ model }) => [
    ..."gemini --output-format json --approval-mode auto_edit --skip-trust".split(" "),
    ...option("--model", model),
    // Without `-p` it opens its interactive screen. These words follow what it reads from standard input.
    ...option("-p", "Do the task above."),
  ],
  read(stdout) {
    const output = jsonIn(stdout, Output);
    const usages = Object.values(output?.stats?.models ?? {}).map(({ tokens }) => ({
      input_tokens: tokens.prompt,
      output_tokens: tokens.candidates + tokens.thoughts,
    }));
    return output && { answer: output.response, usage: totalOf(usages), failure: output.error?.message };
  },
};
