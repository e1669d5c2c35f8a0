import type { Value } from "../model/action.ts";
import { parseJson } from "../model/json.ts";
import type { Reply } from "../model/outcome.ts";
import { valueAt } from "./json.ts";
import type { Declared } from "./policy/schema.ts";
import { fill, fillText, type Scope } from "./policy/templates.ts";

/** The method of a message that calls a function. Its target is `file#name`, and its body the arguments. */
export const CALL = "CALL";

export interface Message {
  method: string;
  /** A path. Only a login's may be a whole URL. */
  target: string;
  headers: Record<string, string>;
  body: string;
}

/** All that the engine knows of a target. It rejects with `NoAnswer`, and never follows a redirect. */
export type Send = (message: Message) => Promise<Reply>;

/** Something kept a check from being made. The message says what, and the check counts as unproven. */
export class NoAnswer extends Error {}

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

/** The part of a reply at a JSON path, or at `header:NAME`. */
export function pick(reply: Reply, where: string): Value | undefined {
  const header = /^header: ?(.+)/.exec(where)?.[1];
  return (header ? reply.headers[header.toLowerCase()] : valueAt(parseJson(reply.text), where)) ?? undefined;
}

/** GraphQL refuses with status 200: it lists errors, or answers with nothing. */
export function isGraphqlRefusal({ text }: Reply): boolean {
  const json = parseJson(text);
  const data = Object.values(valueAt(json, "data") ?? {});
  return data.every((value) => value === null || value === false) || valueAt(json, "errors.0") !== undefined;
}
