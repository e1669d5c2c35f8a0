// A validator's reply says which field it wants, and in what form.
import { type Action, isRecord, type Request, type Value } from "../../model/action.ts";
import { parseJson } from "../../model/json.ts";
import type { Trace } from "../../model/trace.ts";
import { type Slot, valueAt, without, withValue } from "../inputs/slots.ts";

/** What an error says that it wanted, and a value of that form. */
export const WANTED_TEXTS: [RegExp, string][] = [
  [/\bUR[LI]\b/i, "https://example.test/page"],
  [/\bJSON|Expecting value/, '{"name":"sample"}'],
  [/\buuid\b/i, "123e4567-e89b-42d3-a456-426614174000"],
  [/\b(date|time|isoformat)/i, "2024-01-15T10:00:00Z"],
  [/\b(int|integer|float|number|numeric)\b/i, "1"],
  [/e-?mail/i, "sample@example.test"],
  [/base-?64|padding/i, "c2FtcGxl"],
];
const WANTED_TYPES: [RegExp, Value][] = [
  [/\b(list|array)\b/i, ["sample"]],
  [/\b(dict|dictionary|object)\b/i, {}],
  [/\bbool/i, true],
  [/\b(int|integer|float|number)\b/i, 1],
  [/UploadFile/, { $fixtrial: "file", name: "sample.txt", content: "sample" }],
];
const PLACES = { query: "query", header: "headers", cookie: "cookies", body: "body" } as const;

/** The request with each field that the reply objects to as the reply wants it; the same one where it names none. */
export function repaired(action: Action, { replies: [reply] }: Trace, guess: (name: string) => Value): Action {
  if (action.kind !== "http" || !reply || !/^4(00|22)$/.test(`${reply.status}`)) return action;
  const draft = objectionsIn(parseJson(reply.text) ?? null).reduce<Request>((request, { at, said }) => {
    const slot = slotAt(at, request);
    if (!slot) return request;
    if (/extra_forbidden/.test(said)) return without(request, slot);
    const value = wanted(said, valueAt(request, slot), slot, guess);
    const isFile = isRecord(value) && value.$fixtrial === "file";
    const needsJson = slot.place === "body" && (request.encoding === "none" || slot.at.length === 1);
    const encoding = isFile ? "multipart" : needsJson ? "json" : request.encoding;
    return withValue({ ...request, encoding }, slot, slot.at.length === 1 && !Array.isArray(value) ? {} : value);
  }, action);
  return JSON.stringify(draft) === JSON.stringify(action) ? action : draft;
}

/** Pydantic gives a field's place as `loc`, and Zod, Joi and express-validator as `path`. */
function objectionsIn(reply: Value): { at: Value[]; said: string }[] {
  if (typeof reply !== "object" || reply === null) return [];
  const fields = isRecord(reply) ? reply : {};
  const at = fields.loc ?? fields.path;
  if (!Array.isArray(at) && !(typeof at === "string" && "msg" in fields))
    return Object.values(reply).flatMap(objectionsIn);
  const said = [fields.type, fields.msg, fields.message].filter((text) => typeof text === "string").join(": ");
  return [{ at: fields.loc ? [at].flat() : [fields.location ?? "", ...[at].flat()], said }];
}

function slotAt([start, ...rest]: Value[], { method }: Request): Slot | undefined {
  const place = start === "" ? (method === "GET" ? "query" : "body") : PLACES[start as keyof typeof PLACES];
  const keys = rest.filter((key) => typeof key === "string" || typeof key === "number");
  const name = keys.findLast((key) => typeof key === "string") ?? "";
  return place && (keys.length > 0 || place === "body") ? { at: [place, ...keys], place, name } : undefined;
}

function wanted(complaint: string, present: Value | undefined, slot: Slot, guess: (name: string) => Value): Value {
  const said = complaint.replace(/,? (received|got) .*/i, "");
  const choice = /(?:enum|literal|one of|option)[^'"[]*['"[]([\w .-]+)/i.exec(said)?.[1];
  const least = Number(/(?:at least|>=?|greater than(?: or equal to)?) ?(\d+)/.exec(said)?.[1] ?? Number.NaN);
  if (choice) return choice;
  if (least >= 0 && typeof present === "string") return present.padEnd(Math.min(least, 1000), "s");
  if (least >= 0 && typeof present === "number") return least + 1;
  const [, value] =
    [...(slot.place === "body" ? WANTED_TYPES : []), ...WANTED_TEXTS].find(([kind]) => kind.test(said)) ?? [];
  return value ?? (present === undefined ? guess(slot.name) : "sample");
}
