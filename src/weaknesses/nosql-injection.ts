import { isRecord, type Value } from "../model/action.ts";
import { eventsOf, type Trace } from "../model/trace.ts";
import { followsTruth } from "./effects/differential.ts";
import { product, textOf } from "./grammar/text.ts";
import type { Aim, Effect, Probe } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

const QUERYING = /\.(find|update|delete|remove|replace|count|exists|where)\w*$/;

export const nosqlInjection: Weakness = {
  id: "nosql-injection",
  title: "NoSQL injection",
  subtle: false,
  repairRate: null,
  probing: {
    senses: [],
    samples: () => ["sample"],
    hostile: /^\$\w+$|\$(ne|gt|regex|where)/,
    looksUp: true,
    isSetting: ({ name }) => /^(query|filter|where|selector)$/i.test(name),
    probes,
  },
};

/** Pairs of inputs that are equally wrong as plain values, and differ only when a database reads them as conditions. */
function conditions({ mark, sample, name }: Aim): [Value, Value][] {
  const operators: [Value, Value][] = [
    [{ $nin: [mark] }, { $in: [mark] }],
    [{ $ne: mark }, { $eq: mark }],
    [{ $gt: " " }, { $lt: " " }],
    [{ $gt: -1 }, { $lt: -1 }],
    [{ $regex: `.|${mark}` }, { $regex: `${mark}|${mark}` }],
    [{ $exists: true }, { $exists: false }],
  ];
  const wrapped = (wrap: (value: Value) => Value): [Value, Value][] =>
    operators.map(([yes, no]) => [wrap(yes), wrap(no)]);
  const [field = name] = typeof sample === "object" && sample ? Object.keys(sample) : [];
  const scripts = product([textOf(sample) || "x"], ["'", '"']).map((start): [Value, Value] => {
    const quote = start.slice(-1);
    return [`${start}||${quote}7301${quote}==${quote}7301`, `${start}||${quote}7302${quote}==${quote}7301`].map(
      (text) => mark + text,
    ) as [Value, Value];
  });
  if (typeof sample !== "object") return [...operators, ...wrapped((value) => JSON.stringify(value)), ...scripts];
  return [
    ...wrapped((value) => ({ [field]: value })),
    ...wrapped((value) => ({ $or: [{ [field]: value }] })),
    ...operators,
  ];
}

function probes(aim: Aim): Probe[] {
  const alike = (text: string): string =>
    text.replace(
      new RegExp(`\\$(nin|in|ne|eq|gt|lt)|(\\.|${aim.mark})\\|${aim.mark}|(exists\\W+)(true|false)|730\\d`, "g"),
      "",
    );
  const effect = {
    word: "injected",
    detail: "The database read the input as a condition, and the reply follows its truth.",
  };
  const queriesStandIn = eventsOf(aim.marked, "stand-in").some(({ name }) => QUERYING.test(name));
  return conditions(aim).map(([value, untrue]) => ({
    value,
    exact: true,
    async attempt(send) {
      if (!queriesStandIn) return (await followsTruth(send, value, untrue, alike)) ? effect : undefined;
      return handedAsCondition(await send(value), value, aim);
    },
  }));
}

/** A query is a driver's first argument. Under `$eq`, an operator is only a value to compare with. */
function handedAsCondition(trace: Trace, value: Value, { added }: Aim): Effect | undefined {
  const operator = JSON.stringify(value);
  const isCondition = eventsOf(trace, "stand-in").some(
    ({ name, given: [query] }) =>
      QUERYING.test(name) &&
      isRecord(value) &&
      JSON.stringify(query ?? null)
        .replaceAll(`"$eq":${operator}`, "")
        .includes(operator),
  );
  // The driver itself may be told to refuse operators, and its stand-in would not.
  const doubtful = /sanitizeFilter/.test(added);
  return isCondition
    ? { word: "injected", detail: "The input went to the database's driver as a condition.", doubtful }
    : undefined;
}
