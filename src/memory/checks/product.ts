import picomatch from "picomatch";
import { InputError } from "../../model/errors.ts";
import { isTestFile } from "../../model/language.ts";
import { isDocument, isGenerated, isLockfile } from "../../review/file-kinds.ts";
import { NOT_SHIPPED } from "../../review/flow/codebase.ts";
import { remembered } from "../../syntax/remembered.ts";
import { readSource, type Source } from "../../syntax/source.ts";
import type { Branch } from "../branch.ts";

const TEST_DATA = /(^|\/)(_*(fixtures?|mocks?)_*|end-to-end)\//;
const NOT_TEXT = /\.(png|jpe?g|gif|webp|ico|svg|pdf|zip|gz|jar|woff2?|[ot]tf|mp[34]|wav|wasm)$/i;
/** Code in these has no grammar here. */
const UNPARSED = /\.(cs|rb|php|rs|kt|scala|swift|c|cc|cpp|dart|exs?|vue|svelte|astro)$/;

const products = new WeakMap<Branch, Map<string, Promise<Product>>>();

/** The files that a fact is about: no tests, documents, examples or copies of other code. */
export class Product {
  #texts: Promise<{ read: Source[]; unread: string[] }> | undefined;

  private constructor(
    private readonly branch: Branch,
    readonly files: string[],
    /** Those of the files that can be parsed. */
    readonly sources: Source[],
  ) {}

  /** `scope` holds globs, and is empty for the whole repository. */
  static of(branch: Branch, scope: string[] = []): Promise<Product> {
    return remembered(products, branch, scope.join("\n"), async () => {
      // Some write a topic where the globs belong.
      const isInScope = scope.some((glob) => /[/.*]/.test(glob)) ? picomatch(scope, { dot: true }) : () => true;
      const isLeftOut = (file: string): boolean =>
        [isTestFile, isDocument, isGenerated, isLockfile].some((is) => is(file)) ||
        [NOT_SHIPPED, TEST_DATA, NOT_TEXT].some((pattern) => pattern.test(file));
      const files = new Set((await branch.snapshot.files()).filter((file) => isInScope(file) && !isLeftOut(file)));
      return new Product(
        branch,
        [...files],
        branch.codebase.sources.filter(({ file }) => files.has(file)),
      );
    });
  }

  /** False when a search of the syntax trees has not seen all of the code. */
  get isAllParsed(): boolean {
    return this.sources.length > 0 && !this.files.some((file) => UNPARSED.test(file));
  }

  /** Every text file, settings and templates too. A partial clone lacks its large files, which are `unread`. */
  texts(): Promise<{ read: Source[]; unread: string[] }> {
    return (this.#texts ??= this.#read());
  }

  async #read(): Promise<{ read: Source[]; unread: string[] }> {
    const unread: string[] = [];
    const reading = this.files.map((file) =>
      readSource(this.branch.snapshot, file).catch((error: unknown) => {
        if (!(error instanceof InputError)) throw error;
        return void unread.push(file);
      }),
    );
    const read = (await Promise.all(reading)).flatMap((source) =>
      !source || source.text.includes("\0") ? [] : source,
    );
    return { read, unread };
  }
}
