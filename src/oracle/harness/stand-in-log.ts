import { eventsOf, type Trace } from "../../model/trace.ts";

/** Which imports of one revision had stand-ins, and what became of them. */
export class StandInLog {
  readonly imported = new Set<string>();
  /** Those that an input ran into, and those that were handed the mark. */
  readonly used = new Set<string>();
  readonly fed = new Set<string>();
  /** Those that were called once a watched line had run, and may have been handed what it made. */
  readonly calledAfterLine = new Set<string>();
  /** The fields that were asked of an object whose constructor did not run. */
  readonly fields = new Set<string>();
  readonly #mark: string;

  constructor(mark: string) {
    this.#mark = mark;
  }

  usedBy(trace: Trace): string[] {
    return [...eventsOf(trace, "stand-in"), ...eventsOf(trace, "ask")].flatMap(({ name }) => this.#ownerOf(name) ?? []);
  }

  #ownerOf(member: string): string | undefined {
    return [...this.imported].find((name) => member.startsWith(name) && !/^[\w-]/.test(member.slice(name.length)));
  }

  note(trace: Trace): void {
    for (const { name } of eventsOf(trace, "import")) this.imported.add(name);
    for (const { name } of eventsOf(trace, "ask")) if (/^this\.\w+$/.test(name)) this.fields.add(name);
    let isPastLine = false;
    for (const event of this.imported.size > 0 ? trace.events : []) {
      isPastLine ||= event.type === "line";
      if (event.type !== "stand-in" && event.type !== "ask") continue;
      const owner = this.#ownerOf(event.name);
      if (!owner) continue;
      this.used.add(owner);
      if (event.type === "stand-in" && isPastLine) this.calledAfterLine.add(owner);
      if (event.type === "stand-in" && JSON.stringify(event.given).includes(this.#mark)) this.fed.add(owner);
    }
  }
}
