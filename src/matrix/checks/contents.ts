import type { Value } from "../../model/action.ts";
import type { Reply } from "../../model/trace.ts";
import { leavesOf } from "../json.ts";
import { Reading } from "./reading.ts";

/** One value of an object's content. */
export interface Fact {
  object: string;
  field: string;
  text: string;
  isPublic: boolean;
}

export interface Sighting extends Fact {
  /** `body`, or `x-debug header`. */
  where: string;
}

/** A text of this length does not turn up by chance. */
const DISTINCTIVE = 12;
/** So much of a longer text gives it away, as in a preview. */
const EXCERPT = 20;
/** Their values come from the server, and match short facts by chance. */
const MECHANICAL_HEADER =
  /^(date|expires|age|vary|server|connection|keep-alive|transfer-encoding|cache-control|content-(type|length|security-policy)|access-control-.*|cross-origin-.*|.*-policy|strict-transport-security)$/;

export function isDistinctive({ text }: Fact): boolean {
  return text.length >= DISTINCTIVE;
}

export function factsIn(object: string, content: Value, publicFields: string[] = []): Fact[] {
  return leavesOf(content)
    .filter(([, text]) => text.trim() !== "")
    .map(([field, text]) => ({ object, field, text, isPublic: publicFields.includes(field) }));
}

/** The facts that a reply lacks. Where it has a fact's field, the value must be there and not elsewhere. */
export function lacking(facts: Fact[], { text }: Reply): Fact[] {
  const reading = new Reading(text);
  return facts.filter((fact) => !(reading.fieldHolds(fact.field, fact.text) ?? reading.mentions(fact.text)));
}

/** The data of all objects, to be recognised wherever it turns up. */
export class Contents {
  readonly #facts = new Map<string, Fact[]>();
  /** Most denials are the same text, which is searched once. */
  readonly #searched = new Map<string, Fact[]>();

  of(object: string): Fact[] {
    return this.#facts.get(object) ?? [];
  }

  add(object: string, facts: Fact[]): void {
    this.#facts.set(object, [...this.of(object), ...facts]);
    this.#searched.clear();
  }

  /** Whether the reply is of this object, though a write or a transfer may have changed some of its fields. */
  recognises(object: string, reply: Reply): boolean {
    const facts = this.of(object);
    const telling = facts.filter(isDistinctive);
    const some = telling.length > 0 ? telling : facts;
    return lacking(some, reply).length < (telling.length > 0 ? some.length : Math.ceil(some.length / 2));
  }

  sightings({ text, headers }: Reply): Sighting[] {
    const inHeaders = Object.entries(headers)
      .filter(([name]) => !MECHANICAL_HEADER.test(name))
      .map(([name, value]) => [`${name} header`, value] as const);
    return [["body", text] as const, ...inHeaders].flatMap(([where, raw]) =>
      this.#search(raw).map((fact) => ({ ...fact, where })),
    );
  }

  #search(raw: string): Fact[] {
    let found = this.#searched.get(raw);
    if (found) return found;
    const reading = new Reading(raw);
    found = [];
    for (const facts of this.#facts.values()) for (const fact of facts) if (shows(reading, fact)) found.push(fact);
    // Objects may begin alike, so an excerpt counts only when no whole text explains it.
    const whole = found.filter(({ text }) => text.length <= EXCERPT || reading.mentions(text));
    const explained = new Set(whole.map(({ text }) => text.slice(0, EXCERPT)));
    found = [...whole, ...found.filter(({ text }) => !explained.has(text.slice(0, EXCERPT)))];
    this.#searched.set(raw, found);
    return found;
  }
}

function shows(reading: Reading, { field, text, isPublic }: Fact): boolean {
  if (isPublic) return false;
  if (text.length > EXCERPT) return reading.includes(text.slice(0, EXCERPT));
  // A flag or a small number says nothing without its field.
  const isVague = text.length < 3 || (text.length < 6 && /^(true|false|[\d.-]+)$/.test(text));
  return isVague ? reading.fieldHolds(field, text) === true : reading.mentions(text);
}
