import { runInNewContext } from "node:vm";
import type { Value } from "../model/action.ts";
import { eventsOf, type Trace } from "../model/trace.ts";
import { classify } from "./classify.ts";
import { costGrows } from "./effects/cost.ts";
import { textsOf } from "./effects/outputs.ts";
import { withMoreParts, withoutMarks, wordsWithin } from "./grammar/ordinary.ts";
import { optionalMarksOf, pumpsOf, textsMatching } from "./grammar/pumps.ts";
import { distinct, stringsIn, textOf } from "./grammar/text.ts";
import type { Aim, Probe, Send } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

const MAX_PUMPS = 120;
/** Far more than a linear match of the longest probe takes, and far less than a harmful one. */
const SLOW_MS = 12;
/** This engine is quicker than some, but an exponential pattern stalls any at this many repeats. */
const BEYOND_ANY_ENGINE = 40;
/** Just under what servers accept by default in a request's head, and in a JSON body. */
const LONGEST = { head: 15_000, body: 60_000 };

export const redos: Weakness = {
  id: "redos",
  title: "Regular expression denial of service",
  subtle: false,
  repairRate: null,
  probing: {
    senses: ["time"],
    samples: () => ["sample", "sample@example.test", "1.2.3", "https://example.test/page"],
    // A text that is only matched against a pattern is never misread, whatever it holds.
    special: (text, { alert }) => classify(alert) === "redos:injected-pattern" && /[()[\]{}*+?.\\^$|]/.test(text),
    hostile: /(.{1,4})\1{15}/,
    looksUp: true,
    ordinary: (aim, seen) => [...wordsWithin(aim), ...withMoreParts(seen), ...withoutMarks(seen, onceOptional(aim))],
    isSetting: ({ name, alert }) => /^(pattern|regexp?)$/i.test(name) && classify(alert) !== "redos:injected-pattern",
    probes: (aim) => [...slowInputs(aim), ...operators(aim)],
  },
};

/** Making a separator obligatory is the quickest way to a linear pattern, and loses the texts that leave it out. */
function onceOptional({ patterns, removed }: Aim): string[] {
  return patterns.filter(({ source }) => isWrittenIn(removed, source)).flatMap(optionalMarksOf);
}

/** Patterns that match what the ordinary value does, but only where their operators are read as such. */
function operators({ alert, added, sample, mark, ordinary, marked }: Aim): Probe[] {
  const word = /^\w{2,}$/.exec(textOf(sample))?.[0] ?? "";
  const answerOf = ({ replies }: Trace, sent: string): string =>
    JSON.stringify(replies.map((reply) => [reply.status, textsOf(reply).join().replaceAll(sent, word)]));
  // A fix that bounds the cost instead means patterns to work.
  if (classify(alert) !== "redos:injected-pattern" || !word || /re2|safe-?regex|recheck|timeout/i.test(added))
    return [];
  const found = answerOf(ordinary, word);
  if (found === answerOf(marked, mark)) return [];
  const patterns = [
    `${mark}|${word}`,
    `[${mark}${word[0]}]${word.slice(1)}`,
    `(?:${mark}){0}${word}`,
    `${word}q{0}`,
    `${word}q*`,
  ];
  // An escape that replaces only once uses itself up on what comes first.
  return [...patterns, `.${mark}|${word}`, `${mark}|${mark}|${word}`].map((value) => ({
    value,
    exact: true,
    async attempt(send) {
      // A search may also split its input at any punctuation.
      const plain = value.replace(/\W/g, "#");
      if (answerOf(await send(value), value) !== found || answerOf(await send(plain), plain) === found)
        return undefined;
      return { word: "matched", detail: "An operator in the input is still read as part of the pattern." };
    },
  }));
}

function slowInputs(aim: Aim): Probe[] {
  // A pattern that is put together from strings shows only as the line runs.
  const built = eventsOf(aim.ordinary, "line").flatMap(({ values }) =>
    values.flatMap((text) => {
      const [, source, flags = ""] = /^\/(.*[*+}].*)\/([a-z]*)$/s.exec(text) ?? [];
      return source ? [{ source, flags }] : [];
    }),
  );
  // A test that the fix puts first may ask only that some text is there.
  const passes = aim.patterns
    .filter(({ source }) => isWrittenIn(aim.added, source))
    .flatMap(({ source, flags }) => textsMatching(`/${source}/${flags}`).slice(0, 1));
  const kept = aim.patterns.filter(
    ({ source }) => aim.code.includes(source) && (!isWrittenIn(aim.removed, source) || isWrittenIn(aim.added, source)),
  );
  const guarded = kept
    .flatMap(({ source, flags }) => pumpsOf(source, flags).slice(0, 2))
    .flatMap((pump) => passes.map((text) => ({ ...pump, suffix: pump.suffix + text })));
  const pumps = distinct([
    ...guarded,
    ...distinct(
      [...built, ...aim.patterns].flatMap(({ source, flags }) => pumpsOf(source, flags).slice(0, MAX_PUMPS / 2)),
    ).slice(0, MAX_PUMPS),
    // For input that becomes a pattern itself, and for patterns that are built at run time.
    { prefix: "", pump: "(|)", suffix: "(?!)" },
    ...["a", "0", " ", textOf(aim.sample).slice(0, 20) || "a."].map((pump) => ({ prefix: "a", pump, suffix: "!" })),
  ]);
  const longest = aim.place === "body" || aim.place === "argument" ? LONGEST.body : LONGEST.head;
  const forms = distinct([aim.mark, aim.carry(aim.mark)]).filter(
    (form) => form !== aim.mark || typeof aim.sample !== "object",
  );
  return forms.flatMap((form) =>
    pumps.map(({ prefix, pump, suffix }) => {
      const text = (size: number): string => prefix + pump.repeat(size) + suffix;
      const sized = form === aim.mark ? text : (size: number) => aim.carry(text(size));
      const width =
        aim.place === "query" || aim.place.startsWith("path") ? encodeURIComponent(pump).length : pump.length;
      const attempt: Probe["attempt"] = async (send) => {
        let onBase = false;
        const watched: Send = async (value) => {
          const trace = await send(value);
          onBase ||= eventsOf(trace, "line").length > 0;
          return trace;
        };
        const effect = await costGrows(watched, sized, Math.floor(longest / width));
        if (!effect || onBase || isPatternsDoing([effect.value ?? null, sized(BEYOND_ANY_ENGINE)], aim, built))
          return effect;
        return {
          ...effect,
          doubtful: true,
          detail: `${effect.detail} Neither the alert's pattern nor one of the fix's is slow on this input, so the cost lies in other code.`,
        };
      };
      return { value: sized(14), exact: true, attempt };
    }),
  );
}

/** Whether the alert's pattern, where the fix left it, or one that the fix wrote is itself slow on this input. */
function isPatternsDoing(
  value: Value,
  { patterns, line, added, removed, alert }: Aim,
  built: Aim["patterns"],
): boolean {
  const own = [...built, ...patterns.filter(({ source }) => line.includes(source))];
  if (own.length === 0 || classify(alert) === "redos:injected-pattern") return true;
  const suspects = [
    ...own.filter(({ source }) => !isWrittenIn(removed, source)),
    ...patterns.filter(({ source }) => isWrittenIn(added, source)),
  ];
  try {
    const code =
      // A language may match against the whole text without the pattern saying so.
      "for (const { source, flags } of suspects) for (const text of texts) for (const end of ['', '$']) text.match(new RegExp(end ? `^(?:${source})$` : source, flags))";
    runInNewContext(code, { suspects, texts: stringsIn(value) }, { timeout: SLOW_MS });
    return false;
  } catch {
    // Also when the pattern is not JavaScript's, and nothing clears it.
    return true;
  }
}

/** Whole, since a fix often keeps the old pattern as part of its new one. */
function isWrittenIn(code: string, source: string): boolean {
  return ["/", '"', "'", "`"].some((quote) => code.includes(quote + source + quote));
}
