import type { ExampleRequest } from "../../intake/recipe.ts";
import type { Request, Value } from "../../model/action.ts";
import { parseRequest } from "../inputs/requests.ts";
import { mapStrings } from "../inputs/slots.ts";

/** A request of the recipe. `{{name}}` stands for the cookie, hidden field or JSON field that an earlier reply gave. */
export function requestOf(example: ExampleRequest, given: Map<string, string>): Request {
  const { request: line, headers = {}, json, form } = typeof example === "string" ? { request: example } : example;
  const [, method = "", url = ""] = /^(\w+) +(.*)$/.exec(line) ?? [];
  const named = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), `${value}`]);
  const request: Request = {
    ...parseRequest(method, url, Object.fromEntries(named)),
    ...(form && { encoding: "form", body: form }),
    ...(json !== undefined && { encoding: "json", body: json }),
  };
  const filled = (text: string): string =>
    text.replace(/\{\{ *([\w-]+) *\}\}/g, (blank, name: string) => given.get(name) ?? blank);
  return mapStrings(request as Value, filled) as Request;
}
