// A check reads one kind of claim, and surveys the places that the claim is about. It runs nothing.
import type { Place } from "../../model/alert.ts";
import type { Source } from "../../syntax/source.ts";
import { codeOf } from "../../syntax/tokens.ts";
import type { Weakness } from "../../weaknesses/weakness.ts";
import type { Branch } from "../branch.ts";
import type { Product } from "./product.ts";

/** One clause of a fact, with the part of the repository that it speaks of. */
export interface Claim {
  text: string;
  /** The whole fact, with its heading. */
  topic: string;
  /** The line that leads into its list, or its table's header. */
  lead: string;
  branch: Branch;
  /** What is in the fact's scope. */
  own: Product;
  /** The whole product, where middleware or a setting may do what the scope's files do not. */
  whole: Product;
}

/** A place that goes against a claim. */
export interface Breach extends Place {
  /** What is there, in a few words. */
  detail: string;
  /** Where the input enters. */
  input?: Place;
  /** What guards it instead. */
  guard?: string;
  /** What the oracle can try there. */
  weakness?: Weakness;
}

export interface Survey {
  followed: Place[];
  breaches: Breach[];
  /** These break the claim only if the oracle shows their weakness. */
  suspects: Breach[];
  /** Reading cannot tell how these stand to the claim. */
  unclear: Place[];
  /** What was seen, as the reason for `holds` if no place speaks against it. Absent where that would not be enough. */
  support?: string | undefined;
  /** Why the claim is false as a whole, and not at some place. */
  refutation?: string;
  /** The code in the clause that the survey was about. */
  read?: string[];
}

export interface Check {
  /** The words and the code of a clause that this check always answers for. */
  covers: RegExp;
  /** Undefined when the clause makes no claim of this kind. */
  survey(claim: Claim): Survey | undefined | Promise<Survey | undefined>;
}

export function blankSurvey(): Survey {
  return { followed: [], breaches: [], suspects: [], unclear: [] };
}

export function placeIn({ file }: Source, { line }: { line: number }): Place {
  return { file, line };
}

/** The lines that match, without comments where the file's language is known. */
export function linesMatching(sources: Source[], pattern: RegExp): (Place & { text: string; source: Source })[] {
  return sources
    .filter(({ text }) => pattern.test(text))
    .flatMap((source) =>
      codeOf(source)
        .split("\n")
        .flatMap((text, index) => (pattern.test(text) ? { file: source.file, line: index + 1, text, source } : [])),
    );
}
