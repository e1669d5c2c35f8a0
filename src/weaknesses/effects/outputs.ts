import type { Value } from "../../model/action.ts";
import { parseJson } from "../../model/json.ts";
import { eventsOf, type Trace, type Reply } from "../../model/trace.ts";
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
export function outputsOf(trace: Trace): string[] {
  return [
    ...trace.replies.filter(({ status }) => status < 400).flatMap(textsOf),
    ...eventsOf(trace, "sql").map(({ text }) => text),
    ...eventsOf(trace, "spawn").flatMap(({ argv }) => argv),
  ];
}

/** A trace with each text of its replies rewritten. */
export function rewritten(trace: Trace, rewrite: (text: string) => string): Trace {
  const within = (value: Value): Value => {
    if (typeof value === "string" || typeof value === "number") return rewrite(`${value}`);
    if (typeof value !== "object" || value === null) return value;
    return Array.isArray(value)
      ? value.map(within)
      : Object.fromEntries(Object.entries(value).map(([key, item]) => [key, within(item)]));
  };
  const replies = trace.replies.map((reply): Reply => {
    const headers = { ...reply.headers, ...(reply.headers.location && { location: rewrite(reply.headers.location) }) };
    try {
      return { ...reply, headers, value: within(reply.value ?? (JSON.parse(reply.text) as Value)) };
    } catch {
      return { ...reply, headers, text: rewrite(reply.text) };
    }
  });
  const events = trace.events.map((event) =>
    event.type === "file"
      ? { ...event, path: rewrite(event.path), content: event.content && rewrite(event.content) }
      : event,
  );
  return { ...trace, replies, events };
}

/** What the program answered, in a form that compares, without where it repeats the text that was sent. */
export function answerOf({ replies }: Trace, sent = ""): string {
  const said = replies.map((reply) => [
    reply.status,
    reply.headers.location,
    reply.value ?? parseJson(reply.text) ?? reply.text,
  ]);
  return JSON.stringify(said, (_, part: unknown) => (typeof part === "string" ? part.replaceAll(sent, "") : part));
}

/** A trace with one word in place of each digest or encrypted text. */
export function withoutDigests(trace: Trace): Trace {
  return rewritten(trace, (text) =>
    text.replace(/[\w+/=$:.-]*[\w+/=-]{16,}[\w+/=$:.-]*/g, (word) => (/\d|.[A-Z].*[A-Z]/.test(word) ? "digest" : word)),
  );
}
