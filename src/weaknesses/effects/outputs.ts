import type { Value } from "../../model/action.ts";
import { eventsOf, type Outcome, type Reply } from "../../model/outcome.ts";
import { stringsIn } from "../grammar/text.ts";

/** The texts of a reply, with JSON's own escaping undone. */
export function textsOf({ text, value }: Reply): string[] {
  try {
    return stringsIn(value ?? (JSON.parse(text) as Value));
  } catch {
    return [text];
  }
}

/** Every text that left the program: in a reply, a statement or a command line. */
export function outputsOf(outcome: Outcome): string[] {
  return [
    ...outcome.replies.filter(({ status }) => status < 400).flatMap(textsOf),
    ...eventsOf(outcome, "sql").map(({ text }) => text),
    ...eventsOf(outcome, "spawn").flatMap(({ argv }) => argv),
  ];
}

/** An outcome with each text of its replies rewritten. */
export function rewritten(outcome: Outcome, rewrite: (text: string) => string): Outcome {
  const within = (value: Value): Value => {
    if (typeof value === "string" || typeof value === "number") return rewrite(`${value}`);
    if (typeof value !== "object" || value === null) return value;
    return Array.isArray(value)
      ? value.map(within)
      : Object.fromEntries(Object.entries(value).map(([key, item]) => [key, within(item)]));
  };
  const replies = outcome.replies.map((reply): Reply => {
    const headers = { ...reply.headers, ...(reply.headers.location && { location: rewrite(reply.headers.location) }) };
    try {
      return { ...reply, headers, value: within(reply.value ?? (JSON.parse(reply.text) as Value)) };
    } catch {
      return { ...reply, headers, text: rewrite(reply.text) };
    }
  });
  const events = outcome.events.map((event) =>
    event.type === "file"
      ? { ...event, path: rewrite(event.path), content: event.content && rewrite(event.content) }
      : event,
  );
  return { ...outcome, replies, events };
}
