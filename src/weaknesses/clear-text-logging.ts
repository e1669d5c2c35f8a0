import type { Value } from "../model/action.ts";
import { eventsOf, type Trace } from "../model/trace.ts";
import { rewritten } from "./effects/outputs.ts";
import { distinct, textOf } from "./grammar/text.ts";
import type { Aim, Effect, Probe } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

export const SECRET = /pass|secret|token|key|credential|auth|card|ssn|\bpin\b|session|cookie/i;
/** A hint of a few characters, such as the last four, is how keys are told apart in logs. */
const TELLING_LENGTH = 12;

export const clearTextLogging: Weakness = {
  id: "clear-text-logging",
  title: "Clear-text logging",
  subtle: false,
  repairRate: null,
  probing: {
    senses: ["logs"],
    samples: () => ["sample-secret-value"],
    looksUp: false,
    concerns: isSecret,
    // A sound fix changes each line that held the secret.
    comparable: (trace, secret) =>
      rewritten(trace, (text) =>
        text
          .split("\n")
          .filter((line) => !secret || !shows(line, secret))
          .join("\n"),
      ),
    probes: (aim) =>
      secretProbes(aim, ({ output }) => output, {
        word: "logged",
        detail: "The secret can be read from the program's output.",
      }),
  },
};

export function isSecret({ name, parameter, alert, sample, mark, marked, allMarked }: Aim): boolean {
  const isNamed = (label: string): boolean =>
    label !== "" && (SECRET.test(label) || alert.message.includes(` ${label} `));
  if (name !== "") return isNamed(name);
  const labelled = new RegExp(`(\\w+)\\W{0,3}[=:]\\W{0,3}${mark}`);
  const labels = eventsOf(marked, "line").flatMap(({ values }) =>
    values.flatMap((text) => labelled.exec(text)?.[1] ?? []),
  );
  // Where nothing names it, the one value that gets to the line has to be what the alert is about.
  const isOnly = allMarked.length === 1 && typeof sample === "string" && /secret/.test(sample);
  return isNamed(parameter) || labels.some((label) => SECRET.test(label)) || isOnly;
}

/** Whether a long stretch of the secret can be read from the output, as it is or after a plain decoding. */
export function shows(output: string, secret: string): boolean {
  const decoded = [
    ...(output.match(/[\w+/-]{12,}/g) ?? []).flatMap((word) =>
      [0, 1, 2, 3].map((skip) => Buffer.from(word.slice(skip), "base64").toString("latin1")),
    ),
    ...(output.match(/[\da-f]{16,}/gi) ?? []).map((word) => Buffer.from(word, "hex").toString("latin1")),
  ];
  const readable = [
    output,
    output.replace(/%([\da-f]{2})/gi, (_, hex: string) => Buffer.from(hex, "hex").toString()),
    Array.from(output).reverse().join(""),
    ...decoded,
  ].join("\n");
  const length = Math.min(secret.length, Math.max(TELLING_LENGTH, Math.ceil(secret.length * 0.6)));
  return Array.from({ length: secret.length - length + 1 }, (_, start) => secret.slice(start, start + length)).some(
    (part) => readable.includes(part),
  );
}

/** The secret in its right form and in wrong ones, and beside other input that fails: errors quote what they got. */
export function secretProbes({ sample, mark }: Aim, textIn: (trace: Trace) => string, effect: Effect): Probe[] {
  const long = `${mark}-${mark.toUpperCase()}-7301`;
  const valid = textOf(sample).length >= 8 && !/sample/i.test(textOf(sample)) ? [textOf(sample)] : [];
  const cases: [string, Value?][] = [
    ...distinct([
      ...valid,
      long,
      ...valid.flatMap((text) => [`${text} `, text.replace(/\d/g, "7")]),
      `${mark}1A!`,
      long.repeat(8),
    ]).map((value): [string] => [value]),
    ...[...valid, long].flatMap((value) =>
      [mark, "", null, { [mark]: 1 }].map((beside): [string, Value] => [value, beside]),
    ),
  ];
  return cases.map(([value, beside]) => ({
    value,
    exact: true,
    attempt: async (send) => (shows(textIn(await send(value, { beside })), value.trim()) ? effect : undefined),
  }));
}
