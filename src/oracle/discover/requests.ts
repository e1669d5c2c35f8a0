import type { Action, Request, Value } from "../../model/action.ts";
import { succeeded } from "../../model/trace.ts";
import { distinct } from "../../weaknesses/grammar/text.ts";
import { type Slot, slotsOf, valueAt, withValue } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import type { Tried } from "../search/explorer.ts";
import { guessesFor } from "../search/guesses.ts";
import { reaches } from "../search/progress.ts";
import { withDocuments } from "./documents.ts";
import { type Field, fieldsIn } from "./fields.ts";
import { Visitor } from "./visitor.ts";

const MAX = { fields: 24, rounds: 4 };
export const FROM_SOURCE = "read from the source";

/** Fills a route's request with the fields that its handler reads. */
export class RequestFiller {
  readonly #visitor: Visitor;
  readonly #fields = new Map<string, Field[]>();

  constructor(visitor: Visitor) {
    this.#visitor = visitor;
  }

  /** Fields that the code reads and this request leaves out. Any of them may carry a value to the line. */
  optionalSlots(action: Action, target: Target): Slot[] {
    if (action.kind !== "http") return [];
    // What answers at the root may answer every path.
    const below: Slot[] =
      action.mount && action.path.every((segment) => segment === "")
        ? [{ at: ["path", 0], place: "path-tail", name: "" }]
        : [];
    const fields = this.fieldsFor(target)
      .filter(({ encoding, place }) => !encoding && (place !== "body" || /json|form/.test(action.encoding)))
      .map(({ place, name }) => ({ at: [place, name], place, name }))
      .filter((slot) => valueAt(action, slot) === undefined);
    return [...below, ...fields];
  }

  /** Those that the handler reads come first. */
  fieldsFor({ flow, place, source = place }: Target, from: { file: string; line: number } = source): Field[] {
    const { sources } = this.#visitor.explorer.plan.project;
    const handler = (sources.get(from.file) ?? "")
      .split("\n")
      .slice(Math.max(0, from.line - 2), from.line + 25)
      .join("\n");
    // The functions on the way read the fields that matter most.
    const onWay = flow.functions
      .filter(({ name }) => Number(flow.distances.get(name)) <= 1)
      .map(({ file, firstLine, lastLine }) =>
        (sources.get(file) ?? "")
          .split("\n")
          .slice(firstLine - 1, lastLine)
          .join("\n"),
      );
    const texts = [handler, ...onWay.slice(0, 3), ...flow.files.slice(0, 5).map((file) => sources.get(file) ?? "")];
    for (const text of texts) if (!this.#fields.has(text)) this.#fields.set(text, fieldsIn(text));
    return distinct(texts.flatMap((text) => this.#fields.get(text) ?? [])).slice(0, MAX.fields);
  }

  /** Fills in every field with its likeliest value, then with its next, and gives the attempt that got furthest. */
  async complete(request: Request, target: Target, fields: Field[], rounds = MAX.rounds): Promise<Tried | undefined> {
    const { groups } = this.#visitor.explorer;
    const score = (each: Tried): number => this.#visitor.explorer.scoreOf(each, target);
    const hasBody = !/^(GET|DELETE)$/.test(request.method);
    const encodings = distinct([...fields.flatMap(({ encoding }) => encoding ?? []), "json", "form"] as const);
    let best: Tried | undefined;
    for (let round = 0; round < rounds && !this.#visitor.explorer.exhausted; round++) {
      for (const encoding of hasBody ? encodings : (["none"] as const)) {
        const filled = fields
          .filter(
            ({ place, name, encoding: own }) =>
              !own &&
              (hasBody || place !== "body") &&
              !/auth(?!or(?!i[sz]))|token|key(?!word)|^sid$|session/i.test(place === "body" ? "" : name),
          )
          .reduce(
            (draft, { place, name }) =>
              withValue(
                draft,
                { at: [place, name], place, name },
                nth(
                  guessesFor(name, target, groups).filter((guess) => place === "body" || typeof guess !== "object"),
                  round,
                ),
              ),
            {
              ...this.filled(request, target, round),
              encoding,
              body: hasBody ? {} : null,
            } as Request,
          );
        const tried = await this.#visitWhole(withDocuments(filled, fields, target, round), request);
        if (!best || score(tried) > score(best) || (tried.novel && score(tried) === score(best))) best = tried;
        if (succeeded(tried.trace) && (reaches(tried.trace, target) || round > 0)) return best;
      }
    }
    return best;
  }

  /** A service that compares the whole URL knows no path with a guessed query. */
  async #visitWhole(filled: Request, { query }: Request): Promise<Tried> {
    const tried = await this.#visitor.visit(filled, FROM_SOURCE);
    const hasGuesses = filled.encoding !== "none" && Object.keys(filled.query).length > Object.keys(query).length;
    return isUnknown(tried) && hasGuesses ? this.#visitor.visit({ ...filled, query }, FROM_SOURCE) : tried;
  }

  filled(request: Request, target: Target, round: number): Request {
    return slotsOf(request).reduce((draft, slot) => {
      const value = valueAt(request, slot);
      if (slot.place === "path-tail" || !isPlaceholder(value)) return draft;
      const name = slot.name || (value as string).replace(/\W/g, "");
      const guesses = guessesFor(name, target, this.#visitor.explorer.groups).filter(
        (guess) => typeof guess !== "object",
      );
      return withValue(draft, slot, `${nth(guesses, round) as string}`);
    }, request);
  }
}

export function isUnknown({ trace }: Tried): boolean {
  return trace.replies[0]?.status === 404 && trace.events.every(({ type }) => type !== "line");
}

function nth(values: Value[], index: number): Value {
  return values[Math.min(index, values.length - 1)] ?? "sample";
}

/** `:id`, `<name>`, `...`: where docs and routes leave a value open. */
export function isPlaceholder(value: Value | undefined): boolean {
  return typeof value === "string" && /^(:\w+|<[\w -]+>|\{\w+\}|\.\.\.|…|\$\w+|[A-Z_]{4,})$/.test(value);
}
