// "Passwords are hashed with bcrypt."
import { counted } from "../../model/wording.ts";
import { sinksIn } from "../../review/flow/sinks.ts";
import { all, routinesAround } from "../../syntax/outline.ts";
import { weakHash } from "../../weaknesses/weak-hash.ts";
import { withoutWarnings } from "../facts/names.ts";
import { blankSurvey, type Check, placeIn } from "./check.ts";

const SLOW_HASH = /bcrypt|argon2|scrypt|pbkdf2|generate_password_hash|make_password/gi;

export const passwordHashes: Check = {
  covers: /hash|^(bcrypt|argon2|scrypt)/i,
  survey({ text, own: { sources, isAllParsed } }) {
    const named = withoutWarnings(text).toLowerCase().match(SLOW_HASH) ?? [];
    if (!/password/i.test(text) || (named.length === 0 && !/\bhash/i.test(text))) return undefined;
    const isWanted = (callee: string): boolean =>
      (callee.toLowerCase().match(SLOW_HASH) ?? []).some(
        (name) => named.length === 0 || named.some((each) => each === name),
      );
    const followed = sources
      .filter((source) => isWanted(source.text))
      .flatMap((source) =>
        all(source, "calls").flatMap((call) => (isWanted(call.callee) ? placeIn(source, call) : [])),
      );
    // A quick hash of a password has sound uses too, such as a look-up among leaked ones.
    const unclear = sources
      .flatMap((source) => sinksIn(source, weakHash))
      .filter((site) => /password/i.test((routinesAround(site.source, site)[0] ?? site).node.text()))
      .map((site) => placeIn(site.source, site));
    const support = `A slow hash is called in ${counted(followed.length, "place")}, and no function gives a password a quick one.`;
    return {
      ...blankSurvey(),
      followed,
      unclear,
      support: followed.length > 0 && isAllParsed ? support : undefined,
    };
  },
};
