import { posix } from "node:path";
import type { Request, Value } from "../../model/action.ts";
import { parseJson } from "../../model/json.ts";
import { parseRequest } from "../inputs/requests.ts";
import { quotedStrings } from "./literals.ts";
import type { Texts } from "./project.ts";

const ORIGIN = String.raw`https?://(?:localhost|127\.0\.0\.1)(?::[\w$]+)?`;
const MENTION = new RegExp(
  String.raw`\b(GET|POST|PUT|PATCH|DELETE)\`?[ |]+\`?(?:${ORIGIN})?(/[^\s\`|]*)|(\bcurl\s(?:\\\r?\n|[^\n\`])+)|(?:\`|${ORIGIN})(/[\w/.:-]*\?[^\s\`|)"']+)`,
  "g",
);
/** How far after a request its examples of a body may stand. */
const REACH = 500;

/** The requests that the docs show, in order. A path may hold parameters. */
export function documentedRequests(docs: Texts): Request[] {
  return [...docs.values()].flatMap((text) => {
    const mentions = [...text.matchAll(MENTION)];
    return mentions.flatMap(({ 1: method = "GET", 2: path, 3: curl, 4: link, index }, position) => {
      if (curl) return fromCurl(curl);
      const url = (path ?? link ?? "").replace(/[.,;:)]+$/, "").replace(/[{<](\w+)[}>]/g, ":$1");
      const after = text.slice(index, Math.min(index + REACH, mentions[position + 1]?.index ?? Infinity));
      const headers = Object.fromEntries(
        [...after.matchAll(/[`\n](X-[\w-]+|Authorization|Cookie): ([^`\r\n]+)/gi)].map(([, name = "", value = ""]) => [
          name.toLowerCase(),
          value,
        ]),
      );
      // What follows a word such as "returns" is the reply.
      const bodies =
        method === "GET"
          ? []
          : objectsIn(
              after.split(/\b(?:returns?|answers?|responds?|response|replies)\b(?![^{]*(?:example|such as))/i)[0] ?? "",
            );
      return (bodies.length > 0 ? bodies : [""]).map((body) => parseRequest(method, url, headers, body));
    });
  });
}

export function objectsIn(text: string): string[] {
  const objects: string[] = [];
  for (let start = text.indexOf("{"); start >= 0; start = text.indexOf("{", start + 1)) {
    const ends = [...text.slice(start).matchAll(/\}/g)].map(({ index }) => text.slice(start, start + index + 1));
    const whole = ends.find((candidate) => parseJson(candidate) !== undefined);
    if (!whole) continue;
    objects.push(whole);
    start += whole.length - 1;
  }
  return objects;
}

export function shellWords(command: string): string[] {
  return [...command.matchAll(/'[^']*'|"(?:[^"\\]|\\.)*"|[^\s\\]+/g)].map(([word]) =>
    word.startsWith('"') ? (quotedStrings(word)[0]?.text ?? "") : word.replace(/^'|'$/g, ""),
  );
}

function fromCurl(command: string): Request[] {
  const words = shellWords(command);
  const after = (option: RegExp): string[] => words.filter((_, index) => option.test(words[index - 1] ?? ""));
  const url = words
    .find((word) => /^(https?:\/\/)?(localhost|127\.0\.0\.1|\$\{?\w+\}?)(:[\w$]+)?\//.test(word))
    ?.replace(/^(https?:\/\/)?[^/]*/, "");
  if (url === undefined) return [];
  const data = [
    ...after(/^(-d|--data(-raw|-binary)?|--json)$/),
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

/** Short code spans and quotations, which may be example values. */
export function documentedValues(texts: Iterable<string>): string[] {
  return [...texts].flatMap((text) =>
    [...text.replace(/```.*?```/gs, "").matchAll(/`([^`\n]{1,80})`|["“]([^"”\n`]{2,80})["”]/g)].map(
      (match) => match[1] ?? match[2] ?? "",
    ),
  );
}

export function codeBlocks(docs: Texts): string[] {
  return [...docs.values()].flatMap((text) =>
    [...text.matchAll(/```[^\n]*\n(.*?)```|((?:^(?: {4}|\t)[^\n]*\n)+)/gms)].map((match) =>
      (match[1] ?? match[2] ?? "").slice(0, 5000),
    ),
  );
}

/** The values that the docs give as examples in a paragraph which names a field. */
export function examplesFor(field: string, docs: Texts): string[] {
  const paragraphs = [...docs.values()].flatMap((text) => text.split(/\n\s*\n|\n(?=\s*[-*|] )/));
  const lists = paragraphs
    .filter((paragraph) => paragraph.includes(`\`${field}\``))
    .flatMap(
      (paragraph) =>
        paragraph.match(/(?:such as|for example|e\.g\.|like)[:,]?(?:\s*(?:,|or|and)*\s*`[^`\n]+`)+/gi) ?? [],
    );
  const values = lists.flatMap((list) => [...list.matchAll(/`([^`]+)`/g)].map(([, value = ""]) => value));
  // Whole requests and bodies are read as such.
  return values.filter((value) => !/^([A-Z]{3,6} \/|[{[])/.test(value) && !value.includes(`${field}=`));
}
