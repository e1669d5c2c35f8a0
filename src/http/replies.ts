import type { Value } from "../model/action.ts";
import { parseJson, partsOf, valueAt } from "../model/json.ts";
import type { Reply } from "../model/trace.ts";
import { CookieJar } from "./cookies.ts";

/** The part of a reply at a JSON path, or at `header:NAME`. */
export function pick(reply: Reply, where: string): Value | undefined {
  const header = /^header: ?(.+)/.exec(where)?.[1];
  return (header ? reply.headers[header.toLowerCase()] : valueAt(parseJson(reply.text), where)) ?? undefined;
}

/** What a reply hands out under a name: a JSON field, a form field or meta tag of its page, or a cookie. */
export async function valueNamed(reply: Reply, name: string): Promise<string | undefined> {
  const json = parseJson(reply.text);
  const nested = partsOf(json ?? null).flatMap(([key, value]) => (key === name ? [value] : []));
  const field = [pick(reply, name), ...nested].find((value) => typeof value === "string" || typeof value === "number");
  if (field !== undefined) return String(field);
  return (
    (json === undefined ? await fieldInPage(reply.text, name) : undefined) ?? new CookieJar().take(reply).get(name)
  );
}

async function fieldInPage(html: string, field: string): Promise<string | undefined> {
  const nodes = (await import("parse5")).parse(html).childNodes;
  for (const node of nodes) {
    if (!("attrs" in node)) continue;
    const { name, value, content } = Object.fromEntries(node.attrs.map((each) => [each.name, each.value]));
    if (name === field) return value ?? content;
    nodes.push(...node.childNodes);
  }
  return undefined;
}

/** The tokens in a JSON reply that later requests are to carry, told by their fields' names. */
export function tokensIn({ text }: Reply): { bearer: string | undefined; csrf: string | undefined } {
  const fields = partsOf(parseJson(text) ?? null);
  const first = (name: RegExp): string | undefined =>
    fields.find((field): field is [string, string] => name.test(field[0]) && typeof field[1] === "string")?.[1];
  return { bearer: first(/^(?!.*(refresh|[cx]srf)).*(token|jwt)$/i), csrf: first(/[cx]srf([_-]?token)?$/i) };
}
