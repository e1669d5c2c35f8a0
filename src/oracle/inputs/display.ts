import { type Action, asSpecial, type Call, isRecord, type Value } from "../../model/action.ts";
import { CRASHED, type Trace } from "../../model/trace.ts";
import { formOf, targetOf } from "../../http/wire.ts";
import type { Slot } from "./slots.ts";

const MAX_LENGTH = 300;
const CREDENTIAL = /auth(?!or(?!i[sz]))|token|key(?!word)|secret|pass|session|csrf|xsrf|sid/i;

/** An action as a reviewer would write it. Credentials are left out, and change from run to run anyway. */
export function displayAction(action: Action, keep = ""): string {
  // What has an ordinary value goes without saying.
  const given = Object.entries(action.given ?? {})
    .filter(([, value]) => !/^("sample[\w.]*"|"?1"?|\[\{"\$fixtrial":"stand-in".*)$/.test(JSON.stringify(value)))
    .map(([name, value]) => `${name}=${literal(value)}`);
  const text = [written(action, keep), ...given]
    .join(" ")
    .replace(/(.{1,30}?)\1{19,}/gs, (run, unit: string) => `${unit}…×${run.length / unit.length}…`);
  return text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH)}…` : text;
}

function written(action: Action, keep: string): string {
  const shown = (fields: Record<string, Value>): [string, Value][] =>
    Object.entries(fields).filter(
      ([name]) => name === keep || !(CREDENTIAL.test(name) || /^(accept|content-type|npm_.*)$/.test(name)),
    );
  const settings = shown(action.kind === "http" ? {} : (action.env ?? {})).map(
    ([name, value]) => `${name}=${literal(value)}`,
  );
  if (action.kind === "call") return [...settings, chain(action)].join(" ");
  if (action.kind === "run") {
    const input = action.input === undefined ? [] : [`<<< ${literal(action.input)}`];
    return [
      ...settings,
      ...action.argv.map((word) => (typeof word === "string" && /^[\w./=-]+$/.test(word) ? word : literal(word))),
      ...input,
    ].join(" ");
  }
  const body = isRecord(action.body) && !asSpecial(action.body) ? Object.fromEntries(shown(action.body)) : action.body;
  return [
    `${action.method} ${targetOf({ ...action, query: Object.fromEntries(shown(action.query)) })}`,
    ...shown(action.headers).map(([name, value]) => `${name}: ${literal(value)}`),
    ...shown(action.cookies).map(([name, value]) => `cookie ${name}=${literal(value)}`),
    ...(action.encoding === "none" ? [] : [action.encoding === "form" ? formOf(body) : literal(body)]),
    ...(action.mount ? [`on ${chain(action.mount)}`] : []),
  ].join(" ");
}

function chain({ module, unexported, test, steps }: Call): string {
  if (test) return `[${module}] ${JSON.stringify(test)}`;
  const start = module === "." ? "package" : `[${module}]`;
  return steps.reduce<string>(
    (text, step) => {
      if ("get" in step) return `${text}.${step.get}`;
      if ("feed" in step) return `${text}.end(${literal(step.feed)})`;
      if ("render" in step) return `<${text} ${literal(step.render)}>`;
      return "call" in step
        ? `${text}(${step.call.map(literal).join(", ")})`
        : `new ${text}(${step.construct.map(literal).join(", ")})`;
    },
    unexported === "__main__" ? start : (unexported ?? start),
  );
}

function literal(value: Value): string {
  const special = asSpecial(value);
  if (special?.$fixtrial === "verbatim") return special.text;
  if (special?.$fixtrial === "stringable") return `{toString: () => ${literal(special.text)}}`;
  if (special?.$fixtrial === "utf-16") return `utf16(${literal(special.text)})`;
  if (special?.$fixtrial === "bytes") return `base64(${special.base64})`;
  if (special?.$fixtrial === "file") return `file(${literal(special.name)}, ${literal(special.content)})`;
  if (special?.$fixtrial === "archive") {
    const entries = special.entries.map(({ name, target, type }) =>
      target ? `${name} ${type === "link" ? "=>" : "->"} ${target}` : name,
    );
    return `${special.format}[${entries.join(", ")}]`;
  }
  if (special) return special.$fixtrial === "stand-in" ? special.name : special.$fixtrial;
  if (Array.isArray(value)) return `[${value.map(literal).join(",")}]`;
  if (isRecord(value))
    return `{${Object.entries(value)
      .map(([key, item]) => `${JSON.stringify(key)}:${literal(item)}`)
      .join(",")}}`;
  return JSON.stringify(value);
}

/** A word or two for a table's cell. */
export function displayTrace(action: Action, { ending, replies: [reply] }: Trace): string {
  if (!reply)
    return {
      answered: "no reply",
      dropped: "no reply",
      stalled: "no reply",
      died: "crashes",
      unstarted: "not started",
    }[ending];
  if (reply.status === CRASHED) return "crashes";
  if (action.kind === "http")
    return reply.headers.location ? `${reply.status} to ${reply.headers.location.slice(0, 40)}` : `${reply.status}`;
  if (action.kind === "run") return reply.status < 400 ? "exit 0" : "fails";
  return reply.status < 400 ? "returns" : reply.status === 404 ? "missing" : "throws";
}

export function displaySlot(action: Action, { name, at }: Slot): string {
  return `${name || at.join(" ")} of ${displayAction(action)}`;
}
