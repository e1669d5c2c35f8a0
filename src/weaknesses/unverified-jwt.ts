import { type Action, mapStrings, type Value } from "../model/action.ts";
import { succeeded } from "../model/trace.ts";
import { doubtful } from "./effects/faults.ts";
import { answerOf } from "./effects/outputs.ts";
import { distinct, stringsIn, textOf } from "./grammar/text.ts";
import { ALGORITHMS, encoded, isSignedWith, JWT, signed } from "./grammar/tokens.ts";
import type { Aim, Client, Probe, Scene } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

const SAMPLE = signed(`.${encoded({ sub: "1", name: "sample" })}`, "sample");
const MAX_KEYS = 40;

export const unverifiedJwt: Weakness = {
  id: "unverified-jwt",
  title: "Unverified JSON Web Token",
  subtle: false,
  repairRate: null,
  probing: {
    isPerLanguage: true,
    senses: [],
    samples: () => [SAMPLE, `Bearer ${SAMPLE}`],
    looksUp: false,
    // Only a part of the token may get to the line.
    decoded: true,
    probesLogin: true,
    concerns: ({ sample }) => JWT.test(textOf(sample)),
    newSecret: ({ mark }) => `the-issuers-key-${mark.repeat(6)}`,
    adapted: fromIssuer,
    probes,
  },
};

function probes({ sample, mark, ordinary }: Aim): Probe[] {
  const withToken = (forge: (token: string) => string): string => textOf(sample).replace(JWT, forge);
  const forgeries = [
    ...[mark.repeat(8), ""].map((key) => withToken((token) => signed(token, key))),
    ...["none", "None"].map((algorithm) => withToken((token) => signed(token, "", algorithm))),
    withToken((token) => token.replace(/[^.]*$/, "")),
  ];
  return forgeries.map((value) => ({
    value,
    exact: true,
    async attempt(send) {
      const trace = await send(value);
      const answer = answerOf(trace, value);
      const nonsense = withToken(() => mark);
      if (!succeeded(trace) || answer === answerOf(await send(nonsense), nonsense)) return undefined;
      return answer === answerOf(ordinary, textOf(sample))
        ? { word: "trusted", detail: "A token that its issuer did not sign is treated like the ordinary one." }
        : doubtful("A token that its issuer did not sign is not refused as nonsense is.");
    },
  }));
}

/** An example's token was signed with a key that is not here, so it is signed again with those that the project has. */
function fromIssuer(refused: Action, { settings }: Client, { constants, added, code }: Scene): Action[] {
  const [token] = stringsIn(refused as Value).flatMap((text) => JWT.exec(text) ?? []);
  // No issuer knows a key that the fix made up.
  const keys = distinct([
    ...settings,
    ...constants.filter((text) => code.includes(text) || !added.includes(text)),
  ]).filter((key) => key.length >= 6);
  if (!token || (token !== SAMPLE && keys.some((key) => isSignedWith(token, key)))) return [];
  const algorithms = ALGORITHMS.filter((name, index) => index === 0 || (added + code).includes(name.slice(2)));
  return keys
    .slice(0, MAX_KEYS)
    .flatMap((key) =>
      algorithms.map(
        (name) => mapStrings(refused as Value, (text) => text.replace(token, signed(token, key, name))) as Action,
      ),
    );
}
