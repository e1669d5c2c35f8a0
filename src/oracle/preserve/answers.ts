import { isRecord, type Value } from "../../model/action.ts";
import { parseJson } from "../../model/json.ts";
import { eventsOf, type Trace, type Reply, succeeded } from "../../model/trace.ts";
import { elementsOf, ownText } from "../../weaknesses/effects/html.ts";

/** One thing that an answer tells or does, in a form that does not depend on how it is written. */
export interface Fact {
  /** `word`: text after decoding. `item`: one of a list. `place`: where it leads, what it calls or what it writes. */
  kind: "word" | "item" | "place" | "link" | "form";
  /** The keys that lead to it in structured data, or the file that holds it. */
  at: string;
  text: string;
}

const TIME = /\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.Z+-]*|\b\d\d:\d\d:\d\d[\d.]*|\b1\d{9}(\d{3})?\b/g;
const FORMATTING = /^(a|b|i|u|em|strong|code|pre|ul|ol|li|p|br|img|iframe|video|audio|blockquote|h[1-6]|table)$/;
const MARKUP = /<[a-z!]|&#?\w+;/i;
/** Where compilers and other tools keep their caches. */
const SCRATCH = /\/agent\/tmp\/|\/\.cache\//;

/** Whether the program did its job, as far as it can where the services that it calls are stand-ins. */
export function worked(trace: Trace): boolean {
  return succeeded(trace) || trace.contacts.some(({ listener }) => listener === "stand-in");
}

export function factsOf(trace: Trace): Fact[] {
  const written = new Map(
    eventsOf(trace, "file").flatMap(({ path, content, isExecutable }) =>
      content === undefined || SCRATCH.test(path) ? [] : [[withoutTimes(path), { content, isExecutable }] as const],
    ),
  );
  return [
    ...trace.replies.flatMap(factsOfReply),
    ...callsOf(trace),
    ...[...written].flatMap(([path, { content, isExecutable }]) => [
      fact("place", `the ${isExecutable ? "executable " : ""}file ${path}`),
      ...factsOfBody(content, path),
    ]),
  ];
}

export function callsOf({ contacts }: Trace): Fact[] {
  return contacts.map(({ host, path }) =>
    fact("place", `a call of ${host}${sameUrl(path.replace(/^\/+/, "/"), /(%2F|%3F|%23)/i)}`),
  );
}

function withoutTimes(text: string): string {
  return text.replace(TIME, "<time>");
}

/** Those of one answer that another lacks. Each occurrence counts. */
export function missingFrom(theirs: Fact[], ours: Fact[]): Fact[] {
  const counts = new Map<string, number>();
  const add = ({ at, text }: Fact, count: number): number => {
    const key = `${at} ${text}`;
    return counts.set(key, (counts.get(key) ?? 0) + count).get(key) ?? 0;
  };
  for (const each of theirs) add(each, 1);
  return ours.filter((each) => add(each, -1) < 0);
}

/** An answer's facts, apart from where it merely repeats the input. */
export function withoutEcho(facts: Fact[], value: string): Fact[] {
  const bare = (text: string): string => text.toLowerCase().replace(/^\W+(?=\w)|(?<=\w)\W+$/g, "");
  const echoed = words(value.toLowerCase());
  return facts.filter(
    ({ text }) =>
      !echoed.some((word) => (word.length > 2 ? text.toLowerCase().includes(word) : bare(text) === bare(word))),
  );
}

export function fact(kind: Fact["kind"], text: string, at = ""): Fact {
  return { kind, at, text: withoutTimes(text) };
}

function factsOfReply({ status, headers, text, value, bytes }: Reply): Fact[] {
  if (headers.location !== undefined && status >= 300 && status < 400)
    return [fact("place", `the way to ${sameUrl(headers.location)}`)];
  if (status >= 400) return [];
  if (value !== undefined) return factsOfValue(value, "");
  const type = headers["content-type"]?.replace(/;.*/s, "") ?? "";
  // Words without markup read the same in a page as in plain text.
  const isPlain = type === "" || type === "text/plain" || (type === "text/html" && !/<[a-z!]/i.test(text));
  return [
    ...(status === 200 ? [] : [fact("form", `the status ${status}`)]),
    ...(isPlain ? [] : [fact("form", `the type ${type}`)]),
    ...(bytes ? [fact("word", bytes)] : factsOfBody(text, "")),
  ];
}

function factsOfBody(text: string, at: string): Fact[] {
  const data = parseJson(text);
  return data === undefined ? factsOfText(text, at) : factsOfValue(data, at);
}

function factsOfValue(value: Value, at: string): Fact[] {
  if (Array.isArray(value))
    return value.flatMap((item) => [fact("item", "an item", at), ...factsOfValue(item, `${at}[]`)]);
  if (!isRecord(value)) return typeof value === "string" ? factsOfText(value, at) : [fact("word", `${value}`, at)];
  if ("$fixtrial" in value) return typeof value.more === "number" ? [fact("item", `${value.more} more items`, at)] : [];
  return Object.entries(value).flatMap(([key, item]) => [fact("word", key, at), ...factsOfValue(item, `${at}.${key}`)]);
}

function factsOfText(text: string, at: string): Fact[] {
  const said = (part: string): Fact[] => words(part).map((word) => fact("word", word, at));
  if (/^https?:\/\/\S+$/.test(text)) return [fact("word", sameUrl(text), at)];
  if (!MARKUP.test(text)) return said(text);
  return elementsOf(text).flatMap((element) => {
    const { tagName, attrs } = element;
    // A script decodes its data again, however that is quoted, so only the words count.
    if (tagName === "script") return said(decoded(unescaped(ownText(element))).replace(/[^\p{L}\d]+/gu, " "));
    const shown = attrs.flatMap(({ name, value }) => {
      if (/^(href|src|action)$/.test(name)) return fact("link", sameUrl(value), at);
      if (name.startsWith("data-")) return said(decoded(value).replace(/[^\p{L}\d]+/gu, " "));
      return /^(value|alt|title)$/.test(name) ? said(value) : [];
    });
    return [
      ...(FORMATTING.test(tagName) ? [fact("word", `<${tagName}>`, at)] : []),
      ...shown,
      ...said(ownText(element)),
    ];
  });
}

/** A space beyond ASCII, such as one that does not break, is written on purpose, and so is part of a word. */
function words(text: string): string[] {
  return withoutTimes(text)
    .split(/[ \t\r\n\f\v]+/)
    .filter(Boolean);
}

export function unescaped(script: string): string {
  return script.replace(/\\u([\da-f]{4})|\\x([\da-f]{2})/gi, (_, long?: string, short?: string) =>
    String.fromCharCode(Number.parseInt(long ?? short ?? "", 16)),
  );
}

export function decoded(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (encoded) => Buffer.from(encoded.replaceAll("%", ""), "hex").toString());
}

/** Encoded, the `reserved` characters are part of a name, and no longer end a segment or start a query or a fragment. */
function sameUrl(text: string, reserved = /(%3F|%23)/i): string {
  if (!URL.canParse(text, "http://localhost")) return decoded(text);
  const { hostname, origin, pathname, search, hash } = new URL(text, "http://localhost");
  const path = pathname
    .split(reserved)
    .map((part, at) => (at % 2 === 0 ? decoded(part) : part.toUpperCase()))
    .join("");
  return `${hostname === "localhost" ? "" : origin}${path}${decoded(search.replaceAll("+", " ") + hash)}`;
}
