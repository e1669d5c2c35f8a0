import { succeeded, type Trace } from "../model/trace.ts";
import { quotedStrings } from "../syntax/literals.ts";
import { SECRET, shows } from "./clear-text-logging.ts";
import { inspecting, isOfBase } from "./effects/faults.ts";
import type { Aim, Scene } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

// The fix runs with the old credential in the variable that it reads, so legitimate use has to stay as it was.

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

function faultsIn(trace: Trace, aim: Aim): string[] {
  const credential = credentialOf(aim);
  const count = (code: string): number => code.split(credential ?? "").length;
  if (!credential) return [];
  const stays = isOfBase(trace) || shows(aim.added, credential) || count(aim.code) > count(aim.removed);
  return stays ? ["The credential can be read from the source."] : [];
}

function doubtAbout(trace: Trace, aim: Aim): string | undefined {
  const isReplaced = credentialsIn(aim.addedAtLine).some((text) => !aim.code.includes(text));
  return isReplaced && faultsIn(trace, aim).length === 0
    ? "The fix writes another text that may be a credential."
    : undefined;
}
