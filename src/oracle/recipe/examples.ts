import { EARLIER_VALUE } from "../../http/login.ts";
import type { ExampleRequest } from "../../intake/recipe.ts";
import { mapStrings, type Request, type Value } from "../../model/action.ts";
import { parseRequest } from "../../http/requests.ts";

export function inFull(example: ExampleRequest): Exclude<ExampleRequest, string> {
  return typeof example === "string" ? { request: example } : example;
}

/** A request of the recipe. `{{name}}` stands for the cookie, hidden field or JSON field that an earlier reply gave. */
export function requestOf(example: ExampleRequest, given: Map<string, string>): Request {
  const { request: line, headers = {}, json, form, files, body } = inFull(example);
  const uploads = Object.entries(files ?? {}).map(([field, file]) => [field, { $fixtrial: "file", ...file }]);
  const [, method = "", url = ""] = /^(\w+) +(.*)$/.exec(line) ?? [];
  const named = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), `${value}`]);
  const request: Request = {
    ...parseRequest(method, url, Object.fromEntries(named), body),
    ...(form && { encoding: "form", body: form }),
    ...(files && { encoding: "multipart", body: { ...form, ...Object.fromEntries(uploads) } }),
    ...(json !== undefined && { encoding: "json", body: json }),
  };
  const filled = (text: string): string =>
    text.replace(EARLIER_VALUE, (blank, name: string) => given.get(name) ?? blank);
  return mapStrings(request as Value, filled) as Request;
}
