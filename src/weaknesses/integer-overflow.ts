import type { Value } from "../model/action.ts";
import { type Trace, succeeded } from "../model/trace.ts";
import { distinct, textOf } from "./grammar/text.ts";
import type { Aim, Effect, Probe, Send } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

const SMALL = 37n;
const NARROW: [RegExp, bigint][] = [
  [/\b(u?int8|byte|byteValue)\b(?![[\]])(?<!\]byte)/, 8n],
  [/\b(u?int16|short|shortValue|char)\b/, 16n],
];
const BAD_SIZE = /makeslice: (len|cap) out of range|NegativeArraySizeException/;

export const integerOverflow: Weakness = {
  id: "integer-overflow",
  title: "Integer conversion and size arithmetic",
  subtle: false,
  repairRate: null,
  probing: {
    isPerLanguage: true,
    senses: [],
    samples: () => [7, "7", "42"],
    special: /\d{5,}/,
    hostile: /\d{10,}|^-\d/,
    looksUp: false,
    decoded: true,
    probes,
  },
};

function probes(aim: Aim): Probe[] {
  const widths = [...NARROW.filter(([type]) => type.test(aim.line)).map(([, width]) => width), 32n, 64n];
  const sample = textOf(aim.sample);
  // The ordinary value with another number in the place of its last, as in `host:8080` or `10MB`.
  const holding = (number: bigint): Value => {
    if (typeof aim.sample === "number" && Number.isSafeInteger(Number(number))) return Number(number);
    return /\d/.test(sample) ? sample.replace(/\d+(?=\D*$)/, `${number}`) : `${number}`;
  };
  const probe = (number: bigint, attempt: (ask: Ask) => Promise<Effect | undefined>): Probe => ({
    value: holding(number),
    exact: true,
    attempt: (send: Send) => attempt((asked) => send(holding(asked))),
  });
  // A product wraps sooner than its factor does.
  const shifts = aim.line.includes("*") || aim.line.includes("<<") ? [0n, 1n, 2n, 3n, 4n, 10n, 20n] : [0n];
  const periods = widths.flatMap((width) =>
    shifts.filter((shift) => width - shift > 7n).map((shift) => 1n << (width - shift)),
  );
  const smalls = distinct([/\d+(?=\D*$)/.exec(sample)?.[0] ?? "7", `${SMALL}`]).map(BigInt);
  return [
    ...smalls.flatMap((small) =>
      periods.flatMap((period) =>
        [period, -period].map((step) => probe(small + step, (ask) => repeats(ask, small, step))),
      ),
    ),
    ...widths.flatMap((width) => {
      const half = 1n << (width - 1n);
      const wraps = [
        [half + SMALL, SMALL - half],
        [-SMALL, 2n * half - SMALL],
      ] as const;
      return [
        ...wraps.map(([given, wrapped]) => probe(given, async (ask) => changesSign(await ask(given), wrapped, aim))),
        ...(width === (aim.own.lengthWidth ?? 64n)
          ? [probe(half - 1n, async (ask) => failsToAllocate(await ask(half - 1n)))]
          : []),
      ];
    }),
  ];
}

type Ask = (number: bigint) => Promise<Trace>;

function answerOf({ replies }: Trace): string {
  return JSON.stringify(replies.map(({ status, text, value }) => [status, text, value]));
}

/** Whether a number out of range is answered like a small one. A default, a limit or a deliberate remainder is not. */
async function repeats(ask: Ask, small: bigint, step: bigint): Promise<Effect | undefined> {
  const large = await ask(small + step);
  if (!succeeded(large)) return undefined;
  const answer = async (number: bigint): Promise<string> => answerOf(await ask(number));
  const ordinary = await answer(small);
  if (answerOf(large) !== ordinary) return undefined;
  const next = await answer(small + 1n);
  if (next === ordinary || next !== (await answer(small + 1n + step))) return undefined;
  if ((await answer(small + step / 4n)) === ordinary) return undefined;
  return { word: "wraps", detail: `The number wrapped around, and was taken for ${small}.` };
}

function changesSign(trace: Trace, wrapped: bigint, { ordinary }: Aim): Effect | undefined {
  const shown = new RegExp(`(?<![\\w.-])${wrapped}(?!\\d)`);
  return succeeded(trace) && shown.test(answerOf(trace)) && !shown.test(answerOf(ordinary))
    ? { word: "wraps", detail: `The number wrapped around, and became ${wrapped}.` }
    : undefined;
}

function failsToAllocate(trace: Trace): Effect | undefined {
  return BAD_SIZE.test(answerOf(trace) + trace.output)
    ? { word: "panics", detail: "The size that was computed from the largest number was out of range." }
    : undefined;
}
