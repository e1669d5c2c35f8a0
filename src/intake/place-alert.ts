import type { Alert, Place } from "../model/alert.ts";
import { digestOf } from "../model/digest.ts";
import type { Snapshot } from "../model/fix.ts";
import { groupBy } from "../model/groups.ts";
import { someOf } from "../model/wording.ts";
import { readSource } from "../syntax/source.ts";
import { mapPaths, type PathMapping } from "./repository-paths.ts";
import type { Scan, ScanResult } from "./scan.ts";

/** A result as an alert of the base revision, or the line that says why it is none. */
export type Placed = { alert: Alert } | { problem: string };

/** Places the results of one scan in one revision. */
export class AlertPlacer {
  readonly #filesFor: PathMapping;
  readonly #base: Snapshot;
  readonly #byPath: Map<string, ScanResult[]>;
  readonly #ids = new Map<ScanResult, string>();

  constructor(scan: Scan, base: Snapshot, files: readonly string[]) {
    this.#filesFor = mapPaths(scan, files);
    this.#base = base;
    this.#byPath = groupBy(scan.results, ({ path }) => path);
  }

  /** The one file that a scanner's path means. */
  fileFor(path: string): string | undefined {
    const files = this.#filesFor(path);
    return files.length === 1 ? files[0] : undefined;
  }

  /** The steps that lie in the repository, each line once. */
  placesOf(steps: ScanResult["flow"]): Place[] {
    return steps.flatMap(({ path, line }, index) => {
      const file = this.fileFor(path);
      const repeats = path === steps[index - 1]?.path && line === steps[index - 1]?.line;
      return file === undefined || repeats ? [] : [{ file, line }];
    });
  }

  async place(result: ScanResult): Promise<Placed> {
    const { tool, rule, cwe, message, origin, path } = result;
    const revision = this.#base.revision.slice(0, 10);
    const byHand = "Name its place with --alert FILE:LINE --cwe N.";
    if (path === "") return { problem: `The alert ${rule} has no location. ${byHand}` };
    const files = this.#filesFor(path);
    if (files.length > 1)
      return { problem: `The alert's path ${result.file} fits several files: ${someOf(files)}. ${byHand}` };
    const source = files[0] === undefined ? undefined : await readSource(this.#base, files[0]);
    if (!source) {
      return {
        problem: `The alert's file ${result.file} is outside the repository, or not in the base revision ${revision}. Check --repo and --base.`,
      };
    }
    const { file, lines } = source;
    const line = result.line ?? 1;
    const length = Math.max(1, lines.length - (lines.at(-1) === "" ? 1 : 0));
    if (line > length) {
      return {
        problem: `The alert is on line ${line}, but ${file} ends at line ${length} in the base revision ${revision}. Give the revision that was scanned as --base.`,
      };
    }
    const flow = this.placesOf(result.flow);
    if (!this.#ids.has(result)) this.#identify(path, file, lines);
    return { alert: { id: this.#ids.get(result) ?? "", tool, rule, cwe, message, origin, file, line, flow } };
  }

  /** An id comes from the line's text, not its number, and from the alert's rank among those that it cannot be told from. */
  #identify(path: string, file: string, lines: string[]): void {
    const results = (this.#byPath.get(path) ?? []).toSorted((a, b) => (a.line ?? 1) - (b.line ?? 1));
    const identityOf = ({ tool, rule, line }: ScanResult): string =>
      [tool, rule, file, lines[(line ?? 1) - 1]?.trim()].join("\0");
    for (const [identity, twins] of groupBy(results, identityOf)) {
      twins.forEach((twin, rank) => this.#ids.set(twin, digestOf([identity, rank]).slice(0, 12)));
    }
  }
}
