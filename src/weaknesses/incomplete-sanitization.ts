import type { Trace } from "../model/trace.ts";
import { classify } from "./classify.ts";
import { outputsOf } from "./effects/outputs.ts";
import { escapingProbes } from "./grammar/escaping.ts";
import { markupProbes } from "./grammar/markup.ts";
import { textsLike } from "./grammar/ordinary.ts";
import { distinct, product } from "./grammar/text.ts";
import { type Aim, type Effect, type Probe, probesOf, type Scene } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

/** What scanners report as left behind, each with the whole units that a filter removes. */
const REMOVED: Record<string, string[]> = {
  "<!--": ["<!--x-->", "<!---->"],
  "<script": ["<script>x</script>", "<script>", "<b>", "</script>"],
  "<iframe": ["<iframe>x</iframe>", "<iframe>"],
  "<style": ["<style>x</style>", "<style>"],
  "../": ["../", "/../"],
};
const DEPTHS = [1, 2, 3, 6, 12, 40];

export const incompleteSanitization: Weakness = {
  id: "incomplete-sanitization",
  title: "Incomplete sanitization or escaping",
  subtle: true,
  repairRate: 0,
  probing: {
    senses: ["sql", "processes"],
    samples: () => ["sample", "<p>Some <strong>sample</strong> text</p>"],
    special: /['"\\]/,
    hostile: /<script|\.\.\/|<!<!|\bon\w+=/i,
    looksUp: false,
    // Quotes and brackets are what its fix is bound to treat otherwise.
    ordinary: (_, seen) => textsLike(seen).filter(({ value }) => !/['"<&()]/.test(value)),
    isAboutFunction: true,
    probes,
    effect,
  },
};

/** The text that must not survive, where the alert is about removing one. */
function forbiddenText({ alert, line }: Scene): string | undefined {
  if (classify(alert) === "incomplete-sanitization:tag-filter") return line.includes("!--") ? "<!--" : "<script";
  const named = /may still contain (\S+?),? /.exec(alert.message.replace(/[[\]]|\(\d+\)/g, ""))?.[1];
  if (named || classify(alert) !== "incomplete-sanitization:removal") return named;
  return Object.keys(REMOVED).find((text) => line.replaceAll("\\", "").includes(text)) ?? "<script";
}

/** Removing the inner copy joins the two halves of the outer one, once for each level. */
function probes(aim: Aim): Probe[] {
  const forbidden = forbiddenText(aim);
  if (!forbidden) return escapingProbes(aim);
  const follower = /^<\w/.test(forbidden) ? ` ${aim.mark}` : aim.mark;
  const units = distinct([...(REMOVED[forbidden] ?? [` ${forbidden}x="y"`]), forbidden]);
  const cuts = distinct([1, 2, forbidden.length - 1].filter((cut) => cut > 0 && cut < forbidden.length));
  const nested = DEPTHS.flatMap((depth) =>
    cuts.flatMap((cut) => {
      const [start, end] = [forbidden.slice(0, cut), forbidden.slice(cut)];
      // Each level has to become a whole unit for the next pass, or only the forbidden text for a plainer filter.
      return units.flatMap((unit) =>
        distinct([unit.startsWith(forbidden) ? unit.slice(cut) : end, end]).map(
          (rest) => start.repeat(depth) + unit + rest.repeat(depth - 1) + end,
        ),
      );
    }),
  );
  const endings =
    forbidden === "<!--"
      ? ["-->", "", "--!>"]
      : forbidden.startsWith("<")
        ? [`>x</${forbidden.slice(1)}>`, "", `>x</${forbidden.slice(1)} >`]
        : ["", '="x"'];
  const texts = product(
    [...nested.slice(0, 4), forbidden, forbidden.toUpperCase(), ...nested.slice(4)],
    [follower],
    endings,
  );
  return probesOf(
    distinct([...texts, ...(forbidden === "<script" ? markupProbes(aim).filter((text) => /<scr/i.test(text)) : [])]),
  );
}

async function effect(trace: Trace, aim: Aim): Promise<Effect | undefined> {
  const forbidden = forbiddenText(aim);
  if (!forbidden) return undefined;
  const outputs = outputsOf(trace).map((text) => text.toLowerCase());
  const { scriptIn } = await import("./effects/html.ts");
  const survives = outputs.some(
    (text) =>
      product([forbidden], ["", " "], [aim.mark]).some((left) => text.includes(left)) ||
      (forbidden === "<script" && scriptIn(text, aim.mark) === "a script"),
  );
  return survives ? { word: "survives", detail: `The cleaned text still holds ${forbidden}.` } : undefined;
}
