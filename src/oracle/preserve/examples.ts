// What the repository shows for one field, outside the inputs that reach the line.
import { targetOf } from "../../http/wire.ts";
import { type Action, isRecord, type Value } from "../../model/action.ts";
import { parseJson } from "../../model/json.ts";
import { elementsOf, ownText } from "../../weaknesses/effects/html.ts";
import { distinct, textOf } from "../../weaknesses/grammar/text.ts";
import { isShown, type Standing } from "../inputs/input.ts";
import { slotsOf, valueAt } from "../inputs/slots.ts";
import type { Arrival } from "../search/arrival.ts";
import type { Explorer } from "../search/explorer.ts";
import { codeBlocks, codeSpans, objectsIn, paragraphsOf } from "../discover/documented.ts";

/** `${name}`, `{{ name }}`: the opening and the closing delimiter. */
const PLACEHOLDER = /(\$\{|\{\{|\{(?=\w+\}))[^{}]+\}/;

/** Values that the service's own links and forms offer for this field. */
export function offeredFor(arrival: Arrival, explorer: Explorer): string[] {
  const values =
    arrival.slot.name === "" ? [] : [...inLinks(arrival, explorer, "established"), ...inForms(arrival, explorer)];
  return values.filter((value) => typeof value === "string");
}

/** Values that the docs tie to this very field, and pages below the one that it names. */
export function documentedFor(arrival: Arrival, explorer: Explorer): string[] {
  const { name } = arrival.slot;
  const pairs = paragraphsAbout(arrival, explorer)
    .flatMap(codeSpans)
    .flatMap((span) => (span.startsWith(`${name}=`) && !/&\w+=/.test(span) ? span.slice(name.length + 1) : []));
  const named =
    name === "" ? [] : [...inLinks(arrival, explorer, "plausible"), ...inObjects(arrival, explorer), ...pairs];
  return [...named, ...withLikePlaceholders(arrival, explorer), ...pagesBelow(arrival, explorer)].filter(
    (value) => typeof value === "string",
  );
}

/** The code spans in a paragraph that names the field. They may be another field's values, or no values at all. */
export function examplesNear(arrival: Arrival, explorer: Explorer): string[] {
  const { name } = arrival.slot;
  const namesIt = (paragraph: string): boolean =>
    (name !== "" &&
      [`\`${name}\``, `"${name}":`, `?${name}=`, `&${name}=`].some((mention) => paragraph.includes(mention))) ||
    (name.length > 3 && paragraph.toLowerCase().includes(`${name}s `));
  const fields = new Set(explorer.tried.flatMap(({ input }) => slotsOf(input.action).map((slot) => slot.name)));
  // Whole requests and bodies are read as such.
  return paragraphsAbout(arrival, explorer)
    .filter(namesIt)
    .flatMap(codeSpans)
    .filter(
      (value) =>
        !/^([A-Z]{3,6} \/|[{[]|[1-5]\d\d\b)/.test(value) &&
        /[\p{L}\d]/u.test(value) &&
        !value.includes(`${name}=`) &&
        !fields.has(value),
    );
}

/** Leaves out those that name only other routes, whose fields may have the same names. */
function paragraphsAbout({ input: { action } }: Arrival, { plan }: Explorer): string[] {
  const segments = action.kind === "http" ? action.path.map(textOf) : [];
  const isOwn = (path: string): boolean =>
    path.split("/").every((segment, index) => /^[:{<]/.test(segment) || segment === segments[index]);
  return paragraphsOf(plan.project.docs).filter((paragraph) => {
    const paths = [...paragraph.matchAll(/`(?:[A-Z]{3,6} )?\/(\w[^\s`?]*)/g)].map(([, path = ""]) => path);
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

/** The options of a list, or of a group of buttons, that has the field's name. */
function inForms({ slot }: Arrival, { tried }: Explorer): (string | undefined)[] {
  const pages = tried.flatMap(({ input: { reply } }) =>
    reply?.text.includes(slot.name) && /<(select|input)/i.test(reply.text) ? reply.text : [],
  );
  const attribute = ({ attrs }: ReturnType<typeof elementsOf>[number], wanted: string): string | undefined =>
    attrs.find(({ name }) => name === wanted)?.value;
  let list: string | undefined;
  return distinct(pages)
    .flatMap(elementsOf)
    .flatMap((element) => {
      if (element.tagName === "select") list = attribute(element, "name");
      if (element.tagName === "option" && list === slot.name)
        return attribute(element, "value") ?? ownText(element).trim();
      const isButton =
        /^(radio|checkbox)$/.test(attribute(element, "type") ?? "") && attribute(element, "name") === slot.name;
      return isButton ? [attribute(element, "value")] : [];
    });
}

/** A documented object with the same keys as the one around the field. */
function inObjects({ input, slot }: Arrival, { plan }: Explorer): (Value | undefined)[] {
  const keysOf = (value: Value | undefined): string[] => (isRecord(value) ? Object.keys(value).sort() : []);
  const around = keysOf(valueAt(input.action, { ...slot, at: slot.at.slice(0, -1) }));
  return (around.length > 1 ? codeBlocks(plan.project.docs) : [])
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
