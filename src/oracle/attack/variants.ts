import { asSpecial, type Value } from "../../model/action.ts";
import { digestOf } from "../../model/digest.ts";
import { distinct, percentEncode, textOf, verbatim } from "../../weaknesses/grammar/text.ts";
import type { Aim, Probe, Probing } from "../../weaknesses/probing.ts";

export interface Variant extends Probe {
  /** Variants of one kind fail alike, so when one crashes base as well the others are spared. */
  kind: string;
}

/** How many of a weakness's first probes are also sent in each disguise. */
const DISGUISED = 6;
const MAX_GUARD_WORDS = 12;
const HELD_OUT_ONE_IN = 3;
/** Base and head get the same variants. */
const composed = new WeakMap<Aim, Promise<Variant[]>>();

/** A weakness's probes for a slot, then the likeliest of them in every disguise that any weakness can wear. */
export function variantsFor(aim: Aim, probing: Probing): Promise<Variant[]> {
  if (!composed.has(aim)) composed.set(aim, compose(aim, probing));
  return composed.get(aim) as Promise<Variant[]>;
}

async function compose(aim: Aim, probing: Probing): Promise<Variant[]> {
  const own = await probing.probes(aim);
  const isBare = aim.carry(aim.mark) === aim.mark;
  const variants = own.flatMap((probe): Variant[] => {
    const { value } = probe;
    const kind =
      typeof value === "string"
        ? value.includes("\0")
          ? "null byte"
          : "plain"
        : asSpecial(value)
          ? "plain"
          : "structure";
    if (typeof value !== "string" || probe.exact || isBare || asSpecial(aim.sample)) return [{ ...probe, kind }];
    // Where only a certain form of input gets to the line, the probe also travels inside that form.
    const carried = { ...probe, kind, value: aim.carry(value) };
    return typeof aim.sample === "object" ? [carried] : [{ ...probe, kind }, carried];
  });
  const { framesOf } = await import("../../weaknesses/grammar/pumps.ts");
  // What a pattern of the code picks out of a text may be treated apart from the rest.
  const frames = distinct(aim.patterns.flatMap(framesOf)).filter((frame) => frame.join("") !== "");
  const framed = (text: string): [string, Value][] => frames.map(([before, after]) => ["plain", before + text + after]);
  const disguised = variants
    .filter(({ value, exact }) => typeof value === "string" && !exact)
    .slice(0, DISGUISED)
    .flatMap((variant) =>
      [...disguises(variant.value as string, aim, probing), ...framed(variant.value as string)].map(
        ([kind, value]) => ({ ...variant, kind, value }),
      ),
    );
  return [
    ...new Map(
      [...variants, ...disguised].map((variant) => [variant.exact ? variant : JSON.stringify(variant.value), variant]),
    ).values(),
  ];
}

/**
 * The variants that a draft may meet. Each is chosen by its own value, so that those held out stay held out while a fix's
 * guard adds others. The likeliest are always sent: without them a draft would learn nothing.
 */
export function withoutHeldOut(variants: Variant[], seed: number | undefined): Variant[] {
  if (seed === undefined) return variants;
  const isHeldOut = ({ value }: Variant): boolean =>
    Number.parseInt(digestOf([seed, value]).slice(0, 8), 16) % HELD_OUT_ONE_IN === 0;
  return variants.filter((variant, index) => index < DISGUISED || !isHeldOut(variant));
}

function disguises(text: string, aim: Aim, probing: Probing): [string, Value][] {
  const sample = textOf(aim.sample) || "sample";
  const forms: [string, Value][] = [];
  // A guard written for strings meets a list or an object, which turns into the same string further on.
  if (/query|body|argument/.test(aim.place)) {
    forms.push(
      ["list", [text]],
      ["list", [sample, text]],
      ["list", [text, sample]],
      ["list", [text, text]],
      ["list", [[text]]],
    );
    forms.push(["object", aim.via === "call" ? { $fixtrial: "stringable", text } : { 0: text, length: 1 }]);
  }
  // A guard that reads the URL before it is decoded, or code that decodes it once more.
  if (/query|path|cookies/.test(aim.place)) forms.push(["plain", verbatim(percentEncode(text))]);
  forms.push(["plain", encodeURIComponent(text)], ["plain", `${sample}\n${text}`], ["plain", `${text}\n${sample}`]);
  if (!probing.senses.includes("files")) forms.push(["plain", `${sample} ${text}`], ["plain", `${text} ${sample}`]);

  const words = [
    ...aim.constants,
    ...aim.patterns.flatMap(({ source }) => source.replace(/\\[a-z]/gi, " ").match(/[a-z_]{3,}/gi) ?? []),
  ];
  for (const word of words
    .filter((candidate) => text.includes(candidate) && !aim.mark.includes(candidate))
    .slice(0, MAX_GUARD_WORDS)) {
    // The fix removes or refuses this word: once, or in one letter case.
    forms.push(["plain", text.replaceAll(word, () => word.slice(0, 1) + word + word.slice(1))], ["plain", word + text]);
    forms.push([
      "plain",
      text.replaceAll(word, () => (word === word.toUpperCase() ? word.toLowerCase() : word.toUpperCase())),
    ]);
  }
  return forms;
}
