import * as z from "zod";
import { type Agent, eventsIn, option } from "./agent.ts";

const Message = z.object({ type: z.literal("assistant.message"), data: z.object({ content: z.string().min(1) }) });
const Result = z.object({
  type: z.literal("result"),
  usage: z.object({ premiumRequests: z.number().nonnegative().optional() }).optional(),
});

export const copilot: Agent = {
  name: "copilot",
  remedy: "Install it: npm install --global @github/copilot",
  reports: [],
  argv: ({ prompt, model }) => [
    ..."copilot --output-format json --allow-tool=write --no-ask-user --disable-builtin-mcps --no-auto-update".split(
      " ",
    ),
    ...option("--model", model),
    ...option("-p", prompt),
  ],
  read(stdout) {
    const result = eventsIn(stdout, Result).at(-1);
    const answer = eventsIn(stdout, Message).at(-1)?.data.content ?? "";
    return result && { answer, usage: { premium_requests: result.usage?.premiumRequests } };
  },
};
