// An adopted convention is a marked block in an instruction file. The marker says exactly what the prose says loosely.
import type { Place } from "../../model/alert.ts";
import { languageOf } from "../../model/language.ts";
import type { Source } from "../../syntax/source.ts";
import type { Convention } from "./coverage.ts";
import { GUARDABLE } from "./subjects.ts";

export interface Adopted extends Convention {
  helper: string;
  /** The marker's line. */
  place: Place;
  lastLine: number;
}

const OPENING = /^<!-- fixtrial convention: ([\w-]+) through ([\w$.]+) in (\S+) -->\s*$/;
export const CLOSING_MARKER = "<!-- end of fixtrial convention -->";

export function openingMarker({ weakness, guards, scope }: Convention): string {
  const globs = scope.map((glob) => glob.replace(/[\s,>%]/g, encodeURIComponent));
  return `<!-- fixtrial convention: ${weakness.id} through ${guards[0]} in ${globs.join(",")} -->`;
}

export function adoptedIn({ file, lines }: Pick<Source, "file" | "lines">): Adopted[] {
  return lines.flatMap((text, index) => {
    const [, id, helper = "", globs = ""] = OPENING.exec(text) ?? [];
    const weakness = GUARDABLE.find((each) => each.id === id);
    if (!weakness) return [];
    const scope = globs.split(",").map((glob) => glob.replace(/%(20|09|2C|3E|25)/g, decodeURIComponent));
    const end = lines.findIndex((line, at) => at > index && (line.trim() === CLOSING_MARKER || OPENING.test(line)));
    // Without its closing marker, nothing shows where the block ends and the user's own text begins.
    const lastLine = lines[end]?.trim() === CLOSING_MARKER ? end + 1 : index + 1;
    const place = { file, line: index + 1 };
    return { weakness, helper, guards: [helper], language: languageOf(scope[0] ?? ""), scope, place, lastLine };
  });
}
