import type { Value } from "../../model/action.ts";
import { firstOfEach } from "../../model/groups.ts";
import { succeeded, type Trace } from "../../model/trace.ts";
import { textsOf } from "../../weaknesses/effects/outputs.ts";
import { stringsIn } from "../../weaknesses/grammar/text.ts";
import type { Approach } from "../attack/approach.ts";
import { isShown } from "../inputs/input.ts";
import { withValue } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import type { Explorer, Tried } from "../search/explorer.ts";
import { reaches } from "../search/progress.ts";
import { documentedValues } from "../discover/documented.ts";
import { AUTHORITY_SETTING, variablesRead } from "../discover/environment.ts";
import type { Use } from "./use.ts";

/** Shorter texts, such as a status's name, are in the docs by chance. */
const MIN_MESSAGE = 12;

/** A value such as a host or a site, which no sentence holds by chance. */
const SETTING = /^[a-z]\w+([.-]\w+)+$/;

/** Inputs that base refuses on purpose: with a message that its docs or tests promise, or with its own words off the line. */
export function deliberateRefusals(target: Target, { tried, plan: { project } }: Explorer): Use[] {
  const promised = [...project.docs.values(), ...project.tests.values()].join("\n");
  const written = [...project.sources.values()].join("\n");
  const statusOf = ({ trace }: Tried): number => trace.replies[0]?.status ?? 0;
  const failsOtherwise = tried.some((each) => reaches(each.trace, target) && statusOf(each) >= 500);
  // Base gives its own refusals another status than the failures that get to the same line.
  const isToldApart = (text: string, trace: Trace): boolean =>
    failsOtherwise &&
    Number(trace.replies[0]?.status) < 500 &&
    !text.includes("\n") &&
    [text.slice(0, MIN_MESSAGE), text.slice(-MIN_MESSAGE)].some((part) => written.includes(part));
  const uses = tried
    .filter(({ trace }) => !succeeded(trace))
    .map(({ input, trace }) => {
      const texts = trace.replies
        .slice(0, 1)
        .flatMap(textsOf)
        .flatMap(withoutFrames)
        .map((text) => text.replace(/^"?\w*Error: |"$/g, ""));
      const isMeant = (text: string): boolean =>
        reaches(trace, target)
          ? promised.includes(text) || isToldApart(text, trace)
          : input.action.kind === "http" &&
            Number(input.reply?.status) < 500 &&
            written.includes(text.slice(0, MIN_MESSAGE));
      const mustSay = texts.filter((text) => text.length >= MIN_MESSAGE && text.includes(" ") && isMeant(text));
      return {
        input,
        action: input.action,
        standing: "plausible" as const,
        origin: "refused with a message of the project's own",
        mustSay,
      };
    });
  return firstOfEach(
    uses.filter(({ mustSay }) => mustSay.length > 0),
    ({ mustSay }) => mustSay.join(),
  );
}

/** The message of a stack trace stands at the margin, and its frames are indented. */
function withoutFrames(text: string): string[] {
  return /\n +(at |File ")/.test(text) ? (text.match(/^\S.*/gm) ?? []) : [text];
}

/** Commands that the docs show, with the texts that they quote and base prints. */
export function documentedOutput(target: Target, { tried, plan: { project } }: Explorer): Use[] {
  // A part that differs from run to run is written as `<signature>`.
  const quoted = documentedValues(project.docs.values()).flatMap((text) => text.split(/<[\w -]+>|…|\.\.\./));
  return tried
    .filter(({ input, trace }) => isShown(input) && input.action.kind === "run" && reaches(trace, target))
    .map(({ input, trace }) => {
      const secrets = stringsIn(input.action.kind === "run" ? input.action.env : {});
      const mustSay = quoted.filter(
        (text) =>
          ((text.length >= MIN_MESSAGE && text.includes(" ")) ||
            (SETTING.test(text) && !stringsIn(input.action as Value).includes(text))) &&
          trace.output.includes(text) &&
          !secrets.some((secret) => secret.length > 3 && text.includes(secret)),
      );
      return {
        input,
        action: input.action,
        standing: "plausible" as const,
        origin: "documented with what it prints",
        mustSay,
      };
    })
    .filter(({ mustSay }) => mustSay.length > 0);
}

/** The ordinary input against a server of a private authority, whose file is given in a documented setting. */
export function privateAuthorityUses(approaches: Approach[], { harness, plan: { project } }: Explorer): Use[] {
  const docs = [...project.docs.values()].join("\n");
  const names = variablesRead(project.sources)
    .map(({ name }) => name)
    .filter((name) => AUTHORITY_SETTING.test(name) && docs.includes(name));
  return approaches.slice(0, 1).flatMap(({ input }) =>
    (input.action.kind === "http" ? [] : names).map((name) => ({
      input,
      action: {
        ...withValue(input.action, { at: ["env", name], place: "env", name }, `${harness.agentFolder}/private.pem`),
        peer: "private" as const,
      },
      standing: "plausible" as const,
      origin: "a documented setting",
    })),
  );
}
