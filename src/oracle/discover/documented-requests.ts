import { posix } from "node:path";
import type { Request, Value } from "../../model/action.ts";
import { grouped } from "../../model/groups.ts";
import { parseJson } from "../../model/json.ts";
import { parseRequest } from "../../http/requests.ts";
import { codeSpans, objectsIn, shellWords } from "./documented.ts";
import type { Texts } from "./texts.ts";

const ORIGIN = String.raw`https?://(?:localhost|127\.0\.0\.1)(?::[\w$]+)?`;
/** A query in a code span may be written as it is meant, with its spaces. */
const SPACED_QUERY = String.raw`[^\s\`|?]*\?\w+=(?![^\`\n]* HTTP/)[^\`\n|]*(?=\`)`;
const MENTION = new RegExp(
  [
    String.raw`\b(GET|POST|PUT|PATCH|DELETE)\`?[ |]+\`?(?:${ORIGIN})?(/${SPACED_QUERY}|/[^\s\`|]*)`,
    String.raw`(\bcurl\s(?:\\\r?\n|[^\n\`])+)`,
    String.raw`(?:\`|${ORIGIN})(/${SPACED_QUERY}|/[\w/.:-]*\?[^\s\`|)"']+)`,
  ].join("|"),
  "g",
);
/** How far after a request its examples of a body may stand. */
const REACH = 700;
const MAX_MENTIONS = 300;
const MAX_ALTERNATIVES = 6;

/** The requests that the docs show, in order. A path may hold parameters. `files` are those that `curl` may send. */
export function documentedRequests(docs: Texts, files: Texts = new Map()): Request[] {
  return [...docs.values()].flatMap((text) => {
    const mentions = [...text.matchAll(MENTION)].slice(0, MAX_MENTIONS);
    const paths = codeSpans(text)
      .filter((span) => /^\/[^?:{<]+$/.test(span))
      .map((span) => parseRequest("GET", span).path);
    return mentions.flatMap(({ 1: method = "GET", 2: path, 3: curl, 4: link, index }, position) => {
      if (curl) return fromCurl(curl, files);
      const url = (path ?? link ?? "").replace(/[.,;:)]+$/, "").replace(/[{<](\w+)[}>]/g, ":$1");
      const after = text.slice(index, Math.min(index + REACH, mentions[position + 1]?.index ?? Infinity));
      const headers = [...after.matchAll(/(?:`|\n[ \t]*)(X-[\w-]+|Authorization|Cookie): ([^`\r\n]+)/gi)].map(
        ([, name = "", value = ""]): Pair => [name.toLowerCase(), value],
      );
      const requests = alternatives(headers).flatMap((some) => withBodies(method, url, some, after));
      const queries = codeSpans(after.slice(after.indexOf("`") + 1)).filter(
        (span) => method === "GET" && /^(\?\w+=|\w+=.*&\w+=)/.test(span),
      );
      requests.push(
        ...queries.map((query) => parseRequest(method, url.replace(/\?.*/, "") + query.replace(/^\??/, "?"))),
      );
      return [...requests, ...filledPaths(url, paths).map((filled) => ({ ...(requests[0] as Request), path: filled }))];
    });
  });
}

type Pair = [name: string, value: string];

/** The first value of each name, then each further value in its place. */
function alternatives(pairs: Pair[]): Record<string, string>[] {
  const byName = grouped(pairs, ([name]) => name);
  const first = Object.fromEntries(byName.flatMap((same) => same.slice(0, 1)));
  const others = byName.flatMap((same) => same.slice(1)).map(([name, value]) => ({ ...first, [name]: value }));
  return [first, ...others].slice(0, MAX_ALTERNATIVES);
}

/** Bodies are JSON objects, or else code spans such as `item=leeks`. Only sending one tells it from a reply. */
function withBodies(method: string, url: string, headers: Record<string, string>, text: string): Request[] {
  const bare = parseRequest(method, url, headers);
  if (method === "GET") return [bare];
  const objects = objectsIn(text);
  if (objects.length > 0) return objects.map((body) => parseRequest(method, url, headers, body));
  const fields = codeSpans(text.slice(text.indexOf("`") + 1)).flatMap((span): Pair[] => {
    const [, name, value = ""] = /^([a-z]\w*)=(?!.*&\w+=)(.+)$/.exec(span) ?? [];
    return name ? [[name, value]] : [];
  });
  return fields.length > 0 ? alternatives(fields).map((body) => ({ ...bare, encoding: "form", body })) : [bare];
}

/** The paths that give a route's parameters values, as `/books/7` does for `/books/:id`. */
function filledPaths(url: string, paths: Value[][]): Value[][] {
  const route = parseRequest("GET", url).path as string[];
  if (!route.some((segment) => segment.startsWith(":")) || route[0]?.startsWith(":")) return [];
  return paths.filter(
    (path) => path.length === route.length && route.every((part, at) => part.startsWith(":") || part === path[at]),
  );
}

function fromCurl(command: string, files: Texts): Request[] {
  const words = shellWords(command);
  const after = (option: RegExp): string[] => words.filter((_, index) => option.test(words[index - 1] ?? ""));
  const url = words
    .find((word) => /^(https?:\/\/)?(localhost|127\.0\.0\.1|\$\{?\w+\}?)(:[\w$]+)?\//.test(word))
    ?.replace(/^(https?:\/\/)?[^/]*/, "");
  if (url === undefined) return [];
  const data = [
    ...after(/^(-d|--data(-raw|-binary)?|--json)$/).map(
      (given) => (given.startsWith("@") && files.get(posix.normalize(given.slice(1)))) || given,
    ),
    ...after(/^--data-urlencode$/).map((pair) => pair.replace(/(?<==).*/s, encodeURIComponent)),
  ].join("&");
  const headers = Object.fromEntries(
    after(/^(-H|--header)$/).map((header) => [header.split(":")[0]?.toLowerCase(), header.replace(/^[^:]*:\s*/, "")]),
  );
  const parts = after(/^(-F|--form)$/).map(partOf);
  if (parts.length > 0) {
    const request = parseRequest(after(/^(-X|--request)$/)[0] ?? "POST", url, headers);
    return [{ ...request, encoding: "multipart", body: Object.fromEntries(parts) }];
  }
  if (words.includes("-G") || words.includes("--get"))
    return [parseRequest("GET", `${url}${url.includes("?") ? "&" : "?"}${data}`, headers)];
  const type = parseJson(data) === undefined ? { "content-type": "application/x-www-form-urlencoded" } : {};
  return [parseRequest(after(/^(-X|--request)$/)[0] ?? (data ? "POST" : "GET"), url, { ...type, ...headers }, data)];
}

/** `title=Notes`, or `upload=@notes.txt;type=text/plain`. The file is the reader's own, so only its name is known. */
function partOf(written: string): [string, Value] {
  const [, name = "", value = ""] = /^([^=]*)=?(.*)$/s.exec(written) ?? [];
  if (!value.startsWith("@")) return [name, value];
  const file = /;filename=([^;]*)/.exec(value)?.[1] ?? posix.basename(value.slice(1).replace(/;.*/, ""));
  return [name, { $fixtrial: "file", name: file, content: "sample" }];
}
