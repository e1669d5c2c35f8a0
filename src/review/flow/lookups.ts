import type { Call, Routine } from "../../syntax/outline.ts";
import type { Source } from "../../syntax/source.ts";
import type { Codebase, Located } from "./codebase.ts";

/** Notes what an analysis asks of a codebase. Its result holds for any other that gives the same answers. */
export class Lookups {
  readonly #checks: ((other: Codebase) => boolean)[] = [];

  constructor(private readonly codebase: Codebase) {}

  definitionsOf(source: Source, call: Call): Located<Routine>[] {
    return this.#ask((codebase) => codebase.definitionsOf(source, call));
  }

  callersOf(home: Source, routine: Routine): Located<Call>[] {
    return this.#ask((codebase) => codebase.callersOf(home, routine));
  }

  #ask<T>(question: (codebase: Codebase) => Located<T>[]): Located<T>[] {
    const answer = question(this.codebase);
    this.#checks.push((other) => {
      const again = question(other);
      return again.length === answer.length && again.every(({ at }, index) => at === answer[index]?.at);
    });
    return answer;
  }

  holdIn(other: Codebase): boolean {
    return this.#checks.every((check) => check(other));
  }
}
