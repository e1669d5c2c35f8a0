import type { Block } from "../../languages/runtime.ts";
import { runtimeFor } from "../../languages/runtimes.ts";
import type { Place } from "../../model/alert.ts";
import type { Fix } from "../../model/fix.ts";
import { isTestFile, languageOf } from "../../model/language.ts";
import type { Probing } from "../../weaknesses/probing.ts";

interface Watched {
  id: number;
  place: Place;
  probing: Probing;
}

export interface PlacedBlock extends Block {
  id: number;
  file: string;
  /** A file that the fix leaves alone has base's blocks on both revisions. */
  revision: "base" | "head";
}

type Edit = [file: string, text: string];

/** Writes the calls to the sensor into source files, and knows which block each id stands for. */
export class Instrumenter {
  readonly blocks: PlacedBlock[] = [];
  readonly #fix: Fix;
  #numbers = 0;

  constructor(fix: Fix) {
    this.#fix = fix;
  }

  /** The file, and whatever else it then needs to build. `targets` are those whose lines report. */
  async edits(revision: "base" | "head", file: string, targets: Watched[] = []): Promise<Edit[]> {
    const snapshot = this.#fix[revision];
    const source = await snapshot.read(file);
    if (!languageOf(file) || source === undefined) return [];
    const own = targets.filter(({ place }) => place.file === file);
    const runtime = runtimeFor(languageOf(file));
    const text = runtime.instrument(file, source.replace(/^\uFEFF/, ""), {
      lines: new Map(own.map(({ place, id }) => [place.line, id])),
      block: (block) => this.blocks.push({ ...block, id: this.blocks.length, file, revision }) - 1,
      number: () => this.#numbers++,
      handlers: own.some(({ probing }) => probing.slotless),
    });
    return (await runtime.link?.(file, text, snapshot)) ?? [[file, text]];
  }

  /** The fix's own source files, and those that hold a watched line, where their language reports every branch. */
  async editsOfHead(targets: Watched[]): Promise<Map<string, string>> {
    const changed = this.#fix.changes.flatMap(({ headPath }) => (headPath && !isTestFile(headPath) ? headPath : []));
    const languages = new Set(targets.map(({ place }) => languageOf(place.file)));
    const edits: Edit[] = [];
    for (const file of new Set([...targets.map(({ place }) => place.file), ...changed]))
      if (languages.has(languageOf(file)) && runtimeFor(languageOf(file)).reportsBranches)
        edits.push(...(await this.edits("head", file)));
    return new Map(edits);
  }

  /** The blocks around a line, innermost first. */
  around(revision: "base" | "head", { file, line }: Place): PlacedBlock[] {
    return this.blocks
      .filter((block) => block.revision === revision && block.file === file)
      .filter((block) => block.line <= line && line <= block.lastLine)
      .sort((a, b) => b.line - a.line || a.lastLine - b.lastLine);
  }
}
