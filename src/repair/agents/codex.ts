import * as z from "zod";
import { totalOf, Usage } from "../usage.ts";
import { type Agent, eventsIn, option } from "./agent.ts";

const Message = z.object({
  type: z.literal("item.completed"),
  item: z.object({ type: z.literal("agent_message"), text: z.string() }),
});
const Completed = z.object({ type: z.literal("turn.completed"), usage: Usage });
const Failed = z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) });

export const codex: Agent = {
  name: "codex",
  remedy: "Install it: npm install --global @openai/codex",
  reports: ["tokens"],
  argv: ({ model }) => [
    ..."codex exec --json --ephemeral --sandbox workspace-write".split(" "),
    ...option("--model", model),
    "-",
  ],
  read(stdout) {
    const turns = eventsIn(stdout, Completed);
    const failure = eventsIn(stdout, Failed).at(-1)?.error.message;
    if (turns.length === 0 && failure === undefined) return undefined;
    const answer = eventsIn(stdout, Message).at(-1)?.item.text ?? "";
    return { answer, usage: totalOf(turns.map(({ usage }) => usage)), failure };
  },
};
