import { succeeded, type Trace } from "../model/trace.ts";
import { quotedStrings } from "../syntax/literals.ts";
import { SECRET, shows } from "./clear-text-logging.ts";
import { inspecting, isOfBase } from "./effects/faults.ts";
import type { Aim, Scene } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

// The fix runs with the old credential in the variable that it reads, so legitimate use has to stay as it was.

const DISTINCTIVE = 10;

export const hardCodedCredential: Weakness = {
  id: "hard-coded-credential",
  title: "Hard-coded credential",
  subtle: false,
  repairRate: null,
  probing: {
    ...inspecting({ word: "written", faultsIn, doubtAbout }),
    isPerLanguage: true,
    senses: [],
    showsSetUp: succeeded,
    samples: (scene) => [credentialOf(scene) ?? "sample", "sample"],
    newSecret: credentialOf,
  },
};

/** The texts that follow a secret's name on their line. A message has spaces, and a variable's name is in capitals. */
function credentialsIn(code: string): string[] {
  return code
    .split("\n")
    .flatMap((line) =>
      quotedStrings(line).flatMap(({ text, index }) =>
        /^\S{4,}$/.test(text) && !/^[A-Z_]+$/.test(text) && SECRET.test(line.slice(0, index)) ? text : [],
      ),
    );
}

function credentialOf({ line }: Scene): string | undefined {
  const longest = quotedStrings(line)
    .map(({ text }) => text)
    .sort((a, b) => b.length - a.length)[0];
  return credentialsIn(line)[0] ?? longest;
}

/** How many of the code's texts are the credential, as it is or encoded. A short one is also a word of many others. */
function countIn(code: string, credential: string): number {
  return quotedStrings(code).filter(
    ({ text }) => text === credential || (credential.length >= DISTINCTIVE && shows(text, credential)),
  ).length;
}

function faultsIn(trace: Trace, aim: Aim): string[] {
  const credential = credentialOf(aim);
  const stays =
    credential && (isOfBase(trace) || countIn(aim.addedAtLine, credential) >= countIn(aim.line, credential));
  return stays ? ["The credential can be read from the source."] : [];
}

function doubtAbout(trace: Trace, aim: Aim): string | undefined {
  const { code, added, removed, addedAtLine } = aim;
  const credential = credentialOf(aim);
  if (!credential || faultsIn(trace, aim).length > 0) return undefined;
  const isElsewhere = countIn(code, credential) + countIn(added, credential) > countIn(removed, credential);
  if (isElsewhere || (credential.length >= DISTINCTIVE && shows(added, credential)))
    return "The credential's text still stands on another line.";
  if (credentialsIn(addedAtLine).some((text) => !code.includes(text)))
    return "The fix writes another text that may be a credential.";
  return aim.newVariables.some((name) => SECRET.test(name))
    ? undefined
    : "The fix reads no new variable for it, so the program could not be given a credential.";
}
