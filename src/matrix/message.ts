import type { Message as HttpMessage } from "../http/wire.ts";
import { parseJson, valueAt } from "../model/json.ts";
import type { Reply } from "../model/trace.ts";
import type { Declared } from "./policy/schema.ts";
import { fill, fillText, type Scope } from "./policy/templates.ts";

/** The method of a message that calls a function. Its target is `file#name`, and its body the arguments. */
export const CALL = "CALL";

/** Its target is a path. Only a login's may be a whole URL. */
export type Message = HttpMessage<string>;

/** All that the engine knows of a target. It rejects with `NoAnswer`, and never follows a redirect. */
export type Send = (message: Message) => Promise<Reply>;

/** Something kept a check from being made. The message says what, and the check counts as unproven. */
export class NoAnswer extends Error {}

/** The work's result, or the reason why it had no answer. */
export async function attempt<Result>(work: () => Promise<Result>): Promise<Result | NoAnswer> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof NoAnswer) return error;
    throw error;
  }
}

export function messageFor(declared: Declared, scope: Scope): Message {
  if (declared.call) {
    return { method: CALL, target: declared.call, headers: {}, body: JSON.stringify(fill(declared.args ?? [], scope)) };
  }
  const [method = "", path = ""] = (declared.request ?? "").split(/ +/);
  const target = fillText(path, scope, encodeURIComponent);
  const unset = /\{\+?([\w.-]+)\}/.exec(target)?.[1];
  if (unset) throw new NoAnswer(`{${unset}} has no value here`);
  const [type, body = ""] = bodyOf(declared, scope);
  const headers = { ...(type && { "content-type": type }), ...fillHeaders(declared.headers, scope) };
  return { method, target: target.replace(/[^!-~]+/g, encodeURIComponent), headers, body };
}

export function fillHeaders(headers: Record<string, string> | undefined, scope: Scope): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers ?? {}).map(([name, value]) => [name.toLowerCase(), fillText(value, scope).trim()]),
  );
}

function bodyOf({ graphql, variables = {}, json, form }: Declared, scope: Scope): [type?: string, body?: string] {
  if (graphql !== undefined) {
    return ["application/json", JSON.stringify({ query: graphql, variables: fill(variables, scope) })];
  }
  if (json !== undefined) return ["application/json", JSON.stringify(fill(json, scope))];
  if (!form) return [];
  const fields = Object.entries(form).map(([name, value]): [string, string] => [name, fillText(value, scope)]);
  return ["application/x-www-form-urlencoded", new URLSearchParams(fields).toString()];
}

/** GraphQL refuses with status 200: it lists errors, or answers with nothing. */
export function isGraphqlRefusal({ text }: Reply): boolean {
  const json = parseJson(text);
  const data = Object.values(valueAt(json, "data") ?? {});
  return data.every((value) => value === null || value === false) || valueAt(json, "errors.0") !== undefined;
}
