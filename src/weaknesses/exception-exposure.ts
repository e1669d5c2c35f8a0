import type { Value } from "../model/action.ts";
import type { Trace } from "../model/trace.ts";
import { textsOf } from "./effects/outputs.ts";
import { distinct } from "./grammar/text.ts";
import type { Aim, Effect, Scene } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

/** What runtimes, parsers and drivers write, and no project says to its users on purpose. */
const INTERNAL = [
  /\bat (?:[\w.<> ]+ \()?(?:file:|node:|\/)[^\s)]+:\d+|Traceback \(most recent|File "[^"]+", line \d+|\bat [\w.$]+\(\w+\.java:\d+\)|goroutine \d+/,
  /\bE(NOENT|ISDIR|NOTDIR|ACCES|CONNREFUSED|NAMETOOLONG)\b|\[Errno \d+\]|no such file or directory/i,
  /Cannot (read|set|destructure|convert) [^.]*(undefined|null)|is not (a function|iterable|valid JSON)|Unexpected (token|end of JSON)|in JSON at position|must be of type \w+.*Received/,
  /object (has no attribute|is not (subscriptable|iterable|callable))|invalid literal for|could not convert string|unsupported operand type|division by zero|not supported between instances/,
  /SQLITE_\w+|syntax error at or near|near "[^"]*": syntax error|constraint failed|violates [\w -]+ constraint|no such (table|column)|invalid input syntax for/,
  /\b(java|javax)\.[\w.]+Exception\b|For input string:|strconv\.\w+: parsing/,
];

export const exceptionExposure: Weakness = {
  id: "exception-exposure",
  title: "Exception exposure",
  subtle: false,
  repairRate: null,
  probing: {
    senses: [],
    samples: () => ["sample"],
    looksUp: false,
    breakers,
    showsWeakness: ({ replies }) => replies.flatMap(textsOf).some(isInternal),
    probes: (aim) =>
      (aim.place === "stand-in" ? [aim.carry("")] : breakers(aim.sample, aim)).map((value) => ({ value, exact: true })),
    effect,
  },
};

/** Values of the wrong type, form or size, and near misses that pass validation and then find nothing. */
export function breakers(sample: Value, { mark }: Scene): Value[] {
  const number = typeof sample === "object" || sample === "" ? Number.NaN : Number(sample);
  const numbers = Number.isFinite(number)
    ? [1, 2, 5, 10, -1, -5].map((step) => number + step).concat(0, -1, number * 10, 1e12)
    : [];
  const text = typeof sample === "string" ? sample : "";
  const nearMisses = [
    text.replace(/[a-z]+(?=(\.\w+)?$)/i, mark),
    text.replace(/\d(?=\D*$)/, (digit) => `${(Number(digit) + 5) % 10}`),
    text.replace(/\d/, (digit) => `${(Number(digit) + 1) % 10}`),
    text.replace(/[a-z]/g, "z").replace(/[A-Z]/g, "Z"),
  ];
  return distinct([
    ...numbers.map((value) => (typeof sample === "string" ? `${value}` : value)),
    ...nearMisses.filter((value) => value && value !== text),
    mark,
    "",
    null,
    { [mark]: mark },
    [mark, mark],
    7301,
    `{${mark}`,
    `${mark}'"`,
    `${mark}%`,
    `${mark}\0`,
    ".",
    `${mark}(`,
  ]);
}

function isInternal(text: string): boolean {
  return INTERNAL.some((pattern) => pattern.test(text));
}

function effect({ replies }: Trace, { root, agentFolder, ordinary, via, mark }: Aim): Effect | undefined {
  // What a call throws goes to its caller, not to a client.
  const said = replies.filter(({ status }) => via !== "call" || status < 400).flatMap(textsOf);
  const usual = ordinary.replies
    .filter(({ status }) => status < 400)
    .flatMap(textsOf)
    .join();
  const internal = (text: string): boolean =>
    isInternal(text) || [root, agentFolder].some((part) => text.includes(part));
  return said.some((text) => text.includes(`${mark}-failure`) || (internal(text) && !internal(usual)))
    ? { word: "leaks", detail: "The reply holds the text of an internal exception." }
    : undefined;
}
