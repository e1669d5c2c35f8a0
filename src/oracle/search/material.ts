import { posix } from "node:path";
import { type Action, isRecord, type Value } from "../../model/action.ts";
import { parseJson } from "../../model/json.ts";
import type { Trace } from "../../model/trace.ts";
import { isHostile } from "../../weaknesses/probing.ts";
import type { Slot } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import { Explorer } from "./explorer.ts";
import { guessesFor } from "./guesses.ts";

/** What changes to an input are made of. */
export interface Material {
  target: Target;
  /** Ordinary values for a field of this name, likeliest first. */
  guesses: (name: string) => Value[];
  /** Fields and settings that the code reads and the input leaves out. */
  absent: (action: Action) => Slot[];
  /** The project's functions that ran and could be left out, by the names that an input has for them. */
  obstacles(trace: Trace): string[];
  /** The objects that the repository ships as JSON files. */
  documents: Record<string, Value>[];
  /** Where files may be supplied. */
  folders: string[];
  /** What a file that is supplied at this path holds. */
  contentOf: (file: string) => string;
  /** A text that matches a regular expression, given as `/source/flags`. */
  matching(pattern: string): string[];
}

export async function materialFor(explorer: Explorer, target: Target, absent: Material["absent"]): Promise<Material> {
  const { textsMatching } = await import("../../weaknesses/grammar/pumps.ts");
  return {
    target,
    contentOf: (file) => explorer.plan.project.named.get(posix.basename(file)) ?? sampleText(posix.basename(file)),
    absent,
    documents: [...explorer.plan.project.data].flatMap(([file, text]) =>
      file.endsWith(".json") && !isHostile(target.probing, text, target.scene)
        ? [parseJson(text)].filter(isRecord)
        : [],
    ),
    guesses: (name) => guessesFor(name, target, explorer.groups),
    folders: [explorer.harness.config.root, explorer.harness.agentFolder],
    obstacles: (trace) => (explorer.standsAlone ? explorer.progressTo(target).obstacles(trace) : []),
    matching: textsMatching,
  };
}

function sampleText(name: string): string {
  return name.endsWith(".json") ? "{}\n" : `Text of ${name}\n`;
}
