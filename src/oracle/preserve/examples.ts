// What the repository shows for one field, outside the inputs that reach the line.
import { posix } from "node:path";
import { targetOf } from "../../http/wire.ts";
import { type Action, isRecord, type Value } from "../../model/action.ts";
import { parseJson } from "../../model/json.ts";
import { elementsOf, ownText } from "../../weaknesses/effects/html.ts";
import { attributesOf } from "../../weaknesses/grammar/forms.ts";
import { distinct, textOf } from "../../weaknesses/grammar/text.ts";
import { isShown, type Standing } from "../inputs/input.ts";
import { slotsOf, valueAt } from "../inputs/slots.ts";
import type { Arrival } from "../search/arrival.ts";
import type { Explorer, Tried } from "../search/explorer.ts";
import {
  blocksIn,
  codeBlocks,
  codeSpans,
  objectsIn,
  paragraphsOf,
  type Passage,
  passagesOf,
} from "../discover/documented.ts";

/** `${name}`, `{{ name }}`: the opening and the closing delimiter. */
const PLACEHOLDER = /(\$\{|\{\{|\{(?=\w+\}))[^{}]+\}/;

const SENTENCE = /(?:`[^`]*`|[^`.]|\.(?!\s))+/g;

/** Values that the service's own links and forms offer for this field. */
export function offeredFor(arrival: Arrival, explorer: Explorer): string[] {
  const values =
    arrival.slot.name === "" ? [] : [...inLinks(arrival, explorer, "established"), ...inForms(arrival, explorer)];
  return values.filter((value) => typeof value === "string");
}

/** Values that the docs tie to this very field, and pages below the one that it names. */
export function documentedFor(arrival: Arrival, explorer: Explorer): string[] {
  const { name } = arrival.slot;
  const pairs = passagesAbout(arrival, explorer)
    .flatMap(({ text }) => codeSpans(text))
    .flatMap((span) => (span.startsWith(`${name}=`) && !/&\w+=/.test(span) ? span.slice(name.length + 1) : []));
  const named =
    name === ""
      ? []
      : [
          ...inLinks(arrival, explorer, "plausible"),
          ...prefilled(arrival, explorer),
          ...ownAddresses(arrival, explorer),
          ...inObjects(arrival, explorer),
          ...pairs,
        ];
  return [...named, ...withLikePlaceholders(arrival, explorer), ...pagesBelow(arrival, explorer)].filter(
    (value) => typeof value === "string",
  );
}

interface Example {
  value: string;
  /** The field's name stands in its paragraph only as a word of the sentence. */
  isLoose: boolean;
  /** Its sentence names this field and no other. */
  isTied: boolean;
}

/**
 * The code spans in a paragraph that names the field, or in a list that such a paragraph introduces. They may be
 * another field's values, or no values at all.
 */
export function examplesNear(arrival: Arrival, explorer: Explorer): Example[] {
  const { name } = arrival.slot;
  const namesIt = (text: string): boolean =>
    quotes(text, name) || (name.length > 3 && text.toLowerCase().includes(`${name}s `));

  const fields = new Set(explorer.tried.flatMap(({ input }) => slotsOf(input.action).map((slot) => slot.name)));
  const examples = passagesAbout(arrival, explorer).flatMap(({ lead, text }) => {
    const isIntroduced = namesIt(lead) && ![...fields].some((field) => quotes(text, field));
    const isLoose = !namesIt(text) && !isIntroduced;
    const tied = (text.match(SENTENCE) ?? [])
      .filter((sentence) => [...fields].every((field) => quotes(sentence, field) === (field === name)))
      .flatMap(codeSpans);
    const spans = isLoose && !usesWord(text, name) ? [] : codeSpans(text);
    return spans.map((span) => ({ value: unquoted(span), isLoose, isTied: tied.includes(span) }));
  });
  // Whole requests and bodies are read as such.
  return examples.filter(
    ({ value }) =>
      !/^([A-Z]{3,6} \/|[{[]|[1-5]\d\d\b)/.test(value) &&
      /[\p{L}\d]/u.test(value) &&
      !value.includes(`${name}=`) &&
      !fields.has(value),
  );
}

/** The lines of each block of code that follows a paragraph about the field. They may be no values at all. */
export function linesNear(arrival: Arrival, explorer: Explorer): string[] {
  return passagesAbout(arrival, explorer)
    .filter(({ before }) => usesWord(before, arrival.slot.name))
    .flatMap(({ text }) => blocksIn(`${text}\n`))
    .flatMap((block) => block.split("\n").map((line) => line.trim()))
    .filter(Boolean);
}

/** A span that is written as a JSON string stands for its text. */
function unquoted(span: string): string {
  const text = parseJson(span);
  return typeof text === "string" ? text : span;
}

function usesWord(text: string, field: string): boolean {
  return field.length > 3 && text.toLowerCase().split(/\W+/).includes(field.toLowerCase());
}

function quotes(text: string, field: string): boolean {
  return (
    field !== "" &&
    [`\`${field}\``, `"${field}":`, `?${field}=`, `&${field}=`].some((mention) => text.includes(mention))
  );
}

/** The addresses in the paragraph after one that names the field, where the code knows their origin too. */
function ownAddresses(arrival: Arrival, explorer: Explorer): string[] {
  const sources = [...explorer.plan.project.sources.values()];
  const takesAddress = /^(https?:\/)?\//.test(textOf(valueAt(arrival.input.action, arrival.slot) ?? null));
  return (takesAddress ? passagesAbout(arrival, explorer) : [])
    .filter(({ before }) => quotes(before, arrival.slot.name))
    .flatMap(({ text }) => codeSpans(text))
    .filter((span) => /^https?:/.test(span) && URL.canParse(span))
    .filter((span) => sources.some((source) => source.includes(new URL(span).host)));
}

/** Whether the docs name a file in one breath with the field. */
export function isNamedWithField(file: string, arrival: Arrival, explorer: Explorer): boolean {
  return passagesAbout(arrival, explorer).some(
    ({ text }) => quotes(text, arrival.slot.name) && text.includes(posix.basename(file)),
  );
}

/** Leaves out those that name only other routes, whose fields may have the same names. */
function passagesAbout({ input: { action } }: Arrival, { plan }: Explorer): Passage[] {
  const segments = action.kind === "http" ? action.path.map(textOf) : [];
  const isOwn = (path: string): boolean =>
    path.split("/").every((segment, index) => /^[:{<]/.test(segment) || segment === segments[index]);
  const pathsIn = (text: string): string[] =>
    [...text.matchAll(/`(?:[A-Z]{3,6} )?\/(\w[^\s`?]*)/g)].map(([, path = ""]) => path);
  return passagesOf(plan.project.docs).filter(({ lead, text }) => {
    const isRoute = /`[A-Z]{3,6} \//.test(text);
    const paths = [...pathsIn(text), ...(isRoute ? [] : pathsIn(lead))];
    return paths.length === 0 || paths.some(isOwn);
  });
}

/** A link to the same path, as to a form that passes the value on. */
function inLinks({ input, slot }: Arrival, { tried }: Explorer, wanted: Standing): (Value | undefined)[] {
  const pathOf = (action: Action): string => (action.kind === "http" ? JSON.stringify(action.path) : "");
  return tried
    .map((other) => other.input)
    .filter(
      ({ action }) => action.kind === "http" && action.method === "GET" && pathOf(action) === pathOf(input.action),
    )
    .filter(({ standing, reply }) => standing === wanted && (reply?.status ?? 500) < 400)
    .flatMap(({ action }) =>
      slotsOf(action)
        .filter(({ name, place }) => name === slot.name && place === "query")
        .map((same) => valueAt(action, same)),
    );
}

function pagesBelow({ input, slot }: Arrival, { tried }: Explorer): string[] {
  const page = textOf(valueAt(input.action, slot) ?? null);
  return (isShown(input) && /^\/\w/.test(page) ? tried : []).flatMap(({ input: other }) => {
    const address = other.action.kind === "http" && other.action.method === "GET" ? targetOf(other.action) : "";
    return isShown(other) && other.reply?.status === 200 && address.startsWith(`${page}/`) ? address : [];
  });
}

/** The elements of the pages that have a form with this field. */
function formElements({ slot }: Arrival, tried: Tried[]): ReturnType<typeof elementsOf> {
  const pages = tried.flatMap(({ input: { reply } }) =>
    reply?.text.includes(slot.name) && /<(select|input|textarea)/i.test(reply.text) ? reply.text : [],
  );
  return distinct(pages).flatMap(elementsOf);
}

/** The options of a list, or of a group of buttons, that has the field's name. */
function inForms(arrival: Arrival, { tried }: Explorer): (string | undefined)[] {
  let list: string | undefined;
  return formElements(arrival, tried).flatMap((element) => {
    const { name, type = "", value } = attributesOf(element);
    if (element.tagName === "select") list = name;
    if (element.tagName === "option" && list === arrival.slot.name) return value ?? ownText(element).trim();
    return /^(radio|checkbox)$/.test(type) && name === arrival.slot.name ? [value] : [];
  });
}

/** What a form holds in the field before anyone writes there. A page that was given a value may only repeat it. */
function prefilled(arrival: Arrival, { tried }: Explorer): string[] {
  const bare = tried.filter(
    ({ input: { action } }) =>
      action.kind === "http" && action.method === "GET" && Object.keys(action.query).length === 0,
  );
  return formElements(arrival, bare).flatMap((element) => {
    const { name, value = "" } = attributesOf(element);
    return (name === arrival.slot.name && (element.tagName === "textarea" ? ownText(element).trim() : value)) || [];
  });
}

/** A documented object with the same keys as the one around the field. */
function inObjects({ input, slot }: Arrival, { plan }: Explorer): (Value | undefined)[] {
  const keysOf = (value: Value | undefined): string[] => (isRecord(value) ? Object.keys(value).sort() : []);
  const around = keysOf(valueAt(input.action, { ...slot, at: slot.at.slice(0, -1) }));
  const { docs } = plan.project;
  return (around.length > 1 ? [...codeBlocks(docs), ...[...docs.values()].flatMap(codeSpans)] : [])
    .flatMap(objectsIn)
    .map(parseJson)
    .filter((object) => keysOf(object).join() === around.join())
    .map((object): Value | undefined => Object(object)[slot.name]);
}

/** Where the field takes a text with placeholders, the shipped and documented texts that write them alike. */
function withLikePlaceholders({ input, slot }: Arrival, { plan, groups }: Explorer): string[] {
  const opening = (text: string): string | undefined => PLACEHOLDER.exec(text)?.[1];
  const own = isShown(input) ? opening(textOf(valueAt(input.action, slot) ?? null)) : undefined;
  if (!own) return [];
  const spans = paragraphsOf(plan.project.docs)
    .flatMap(codeSpans)
    .filter((span) => !/^([A-Z]{3,6} )?\/|^\{\s*"/.test(span));
  return [
    ...groups.flatMap(({ values }) => values),
    ...spans,
    ...codeBlocks(plan.project.docs).filter((block) => !/^\s*(\{\s*"|curl)/.test(block)),
  ].filter((text) => opening(text) === own);
}
