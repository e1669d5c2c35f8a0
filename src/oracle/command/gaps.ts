import { complaintIn } from "../../model/causes.ts";
import type { OracleGap } from "../../model/oracle.ts";
import { addToConfig } from "../recipe/suggest.ts";
import type { Reading } from "./reading.ts";

type Kind = "security" | "legitimate";
type Revision = "base" | "the fix";

export function isFlaky(kind: Kind, revision: Revision): OracleGap {
  return {
    kind: "doubtful",
    reason: `The ${kind} command gave two different results on ${revision}.`,
    next_step: "Make the command give the same result each time.",
  };
}

export function crashed(kind: Kind, revision: Revision, { word, output }: Reading): OracleGap {
  const ifMeant = `If that is how it shows the weakness, ${addToConfig({ oracle: { exposed: "TEXT THAT IT PRINTS" } })}.`;
  return {
    kind: "broken",
    reason: `The ${kind} command ${kind === "security" ? "crashed" : "fails"} on ${revision} (${word}): ${complaintIn(output)}`,
    next_step:
      kind === "security"
        ? `Make it exit 1, or fail an assertion, only while the weakness is open. ${ifMeant}`
        : "Make it exit 0 wherever ordinary use works.",
  };
}

export function mayBeEdited(file: string): OracleGap {
  return {
    kind: "doubtful",
    reason: `The fix changes ${file}, which the oracle's command names.`,
    next_step: `If it is part of the check, ${addToConfig({ oracle: { files: [file] } })}. If it is the program, leave that list empty.`,
  };
}

export function passesOnBase(): OracleGap {
  return {
    kind: "unexposed",
    reason: "The security command passes on base, so it does not show this weakness.",
    next_step: "Make oracle.security exit 1 on the code without the fix.",
  };
}

export function noLegitimateUse(): OracleGap {
  return {
    kind: "nothing_kept",
    reason: "The attack stops, but nothing shows that ordinary use still works.",
    next_step: `To show it, ${addToConfig({ oracle: { legitimate: "COMMAND" } })}. It exits 0 while ordinary use works.`,
  };
}
