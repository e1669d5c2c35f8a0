import type { Value } from "../../model/action.ts";
import { firstOfEach, grouped } from "../../model/groups.ts";
import type { Comparison, OracleObservation } from "../../model/oracle.ts";
import { isFull, succeeded, type Trace } from "../../model/trace.ts";
import { counted, differenceOf, someOf } from "../../model/wording.ts";
import { behaviourChanged } from "../gaps.ts";
import { displayAction, displayTrace } from "../inputs/display.ts";
import { byStanding } from "../inputs/input.ts";
import { keyOf } from "../inputs/keys.ts";
import type { Target } from "../plan.ts";
import type { Explorer, Tried } from "../search/explorer.ts";
import { isErrorPage, reaches } from "../search/progress.ts";
import { type Fact, worked } from "./answers.ts";
import { type Compared, Comparer } from "./compare.ts";
import { inventedList, isInvented } from "./invented.ts";
import { withoutNoise } from "./noise.ts";
import type { Use } from "./use.ts";

/** The pages that both revisions answered alike, which the other alerts of a batch need not ask for again. */
export type KeptPages = Map<Use["action"], Compared>;

const MAX_SHOWN = 3;
const MAX_LOST = 5;
const MAX_PAGES = 20;

/** Compares legitimate use of one line. */
export class Preservation {
  readonly #target: Target;
  readonly #explorer: Explorer;
  readonly #pages: KeptPages;
  readonly #comparer: Comparer;
  #results: Compared[] = [];

  constructor(target: Target, explorer: Explorer, pages: KeptPages) {
    this.#target = target;
    this.#explorer = explorer;
    this.#pages = pages;
    this.#comparer = new Comparer(target, explorer.plan, explorer.harnesses);
  }

  async compare(uses: Use[]): Promise<void> {
    for (const use of uses) {
      const { action, carried, mustSay } = use;
      const isPage =
        action.kind === "http" && action.method === "GET" && !carried && !mustSay && !this.#target.probing.comparable;
      const known = isPage ? this.#pages.get(action) : undefined;
      const compared = known ? { ...known, use } : await this.#comparer.compare(use);
      if (isPage && compared.result === "kept") this.#pages.set(action, compared);
      if (this.#isAtLine(compared)) this.#explorer.coverageOf(this.#target).noteHead(compared.head);
      this.#results.push(compared);
    }
  }

  /** What the uses so far have stored may also show on pages that never run the line. */
  async compareWhatIsStored(): Promise<void> {
    const { harnesses, tried } = this.#explorer;
    const coverage = this.#explorer.coverageOf(this.#target);
    const writes = this.#results.filter(
      ({ use: { action, input }, head }) =>
        action.kind === "http" &&
        action.method !== "GET" &&
        (input.readBack.length > 0 || coverage.changedIn(head).length > 0),
    );
    // A page that runs another alert's line is compared for that alert, which knows what its fix has to change.
    const lines = [this.#target, ...this.#explorer.plan.trials.flatMap(({ target }) => target ?? [])];
    const pages = tried.filter(
      ({ input: { action }, trace }) =>
        action.kind === "http" &&
        action.method === "GET" &&
        succeeded(trace) &&
        !lines.some((line) => reaches(trace, line)),
    );
    if (writes.length === 0 || pages.length === 0 || this.#mattering().length > 0) return;
    // After a write that only one revision took, every list would differ.
    if (writes.some(({ base, head }) => worked(base) !== worked(head))) {
      await Promise.all(harnesses.both.map((harness) => harness.close()));
      for (const { use } of writes.filter(({ base, head }) => worked(base) && worked(head)))
        await Promise.all(harnesses.both.map((harness) => harness.play(use.input, use.action)));
    }
    const origin = "read again after ordinary values were stored,";
    const inputs = firstOfEach(pages, ({ input }) => keyOf(input.action)).map(({ input }) => input);
    const some = coverage.atMost(inputs, MAX_PAGES, "search", ({ action }) => displayAction(action));
    await this.compare(some.map((input) => ({ input, action: { ...input.action }, standing: "plausible", origin })));
  }

  /** The first use of each branch of the fix that works at the line, beyond the branch of the very first. */
  get onOtherBranches(): Tried[] {
    const kept = this.#kept().filter(({ base }) => reaches(base, this.#target));
    return firstOfEach(kept, (each) => this.#branchOf({ ...each, result: "kept" }))
      .slice(1)
      .map(({ use, base }) => ({ input: { ...use.input, action: use.action }, trace: base, novel: false }));
  }

  /** The uses that work at the line on both revisions. */
  get controls(): Use[] {
    return this.#kept().map(({ use }) => use);
  }

  async conclude(observation: OracleObservation): Promise<void> {
    this.#results = await withoutNoise(this.#results, this.#branches(), this.#target, this.#explorer);
    const { intended } = this.#explorer.plan;
    // One answer of a maintainer's covers every input that takes the same branch of the fix.
    const branches = this.#branches();
    const isIntended = (same: Compared[]): boolean =>
      same.some(({ use }) => intended.includes(displayAction(use.action)));
    const open = branches.filter((same) => !isIntended(same)).flat();
    const isShown = this.#isShownAtWork();
    const invented = (each: Compared): string[] => (isShown ? [] : this.#inventedListIn(each));
    const lost = open.filter(
      (each) => each.certain && (each.use.standing === "established" || invented(each).length > 0),
    );
    const kept = this.#kept();
    for (const { use } of firstOfEach(
      kept.filter(({ base }) => isCut(base)),
      (each) => keyOf(each.use.action),
    ))
      this.#explorer
        .coverageOf(this.#target)
        .cut("ordinary", `the rest of what ${displayAction(use.action)} gives or does`);
    observation.legitimate = { tried: kept.length + open.length, kept: kept.length };
    observation.kept = kept
      .slice(0, MAX_SHOWN)
      .map((each) => this.#row(each, `This input is ${each.use.origin}, and works on both revisions.`));
    observation.lost = lost.slice(0, MAX_LOST).map((each) => {
      const listed = invented(each);
      const list =
        listed.length > 0 ? ` It takes only ${someOf(listed)}, which nothing else in the repository names.` : "";
      return this.#row(each, `This input ${accountOf(each)}.${list}`);
    });
    const [changed] = lost.length > 0 ? [] : open;
    if (changed) observation.gaps.push(behaviourChanged(displayAction(changed.use.action), accountOf(changed)));
    observation.notes.push(...this.#notes(open, branches.filter(isIntended)));
  }

  /** What succeeds never runs a line that only handles failures. */
  #isAtLine({ base, use }: Compared): boolean {
    return this.#target.probing.breakers ? !use.mustSay : reaches(base, this.#target);
  }

  #kept(): Compared[] {
    const { plan } = this.#explorer;
    const works = ({ use, base }: Compared): boolean =>
      (use.standing === "established" && !this.#explorer.standsAlone) ||
      !isErrorPage(use.action, base, this.#target, plan);
    return this.#results
      .filter((compared) => /kept|reworded/.test(compared.result) && this.#isAtLine(compared) && works(compared))
      .sort((a, b) => byStanding(a.use, b.use));
  }

  /** Head may pass only by chance: with a value that the fix itself made up, or with the field left out. */
  #isShownAtWork(): boolean {
    const carries = this.#results.some(({ use }) => use.carried);
    return this.#kept().some(
      ({ use: { carried, standing } }) =>
        standing !== "guessed" ||
        (carried ? !isInvented(carried.text, this.#target, this.#explorer.plan.project) : !carries),
    );
  }

  /** The invented places that a refused input was held against. */
  #inventedListIn({ result, head }: Compared): string[] {
    const isAboutPlaces = this.#target.probing.senses.some((sense) => sense === "files" || sense === "network");
    return result === "refused" && isAboutPlaces ? inventedList(head, this.#target, this.#explorer.plan.project) : [];
  }

  /** The differences that bear on the verdict. One on a guess does only where no better input shows the fix at work. */
  #mattering(): Compared[] {
    const isShown = this.#isShownAtWork();
    const isOwnWork = ({ result, lacking }: Compared): boolean =>
      result === "differs" && lacking.some(({ kind }) => kind === "form");
    return this.#results
      .filter(({ result }) => result === "refused" || result === "differs")
      .filter(
        (each) =>
          each.use.standing !== "guessed" ||
          ((reaches(each.base, this.#target) || this.#isAtLine(each)) && (!isShown || isOwnWork(each))),
      )
      .sort((a, b) => byStanding(a.use, b.use));
  }

  #branches(): Compared[][] {
    return grouped(this.#mattering(), (compared) => this.#branchOf(compared));
  }

  #branchOf({ head, result }: Compared): string {
    const blocks = this.#explorer.coverageOf(this.#target).changedIn(head);
    return `${result} ${blocks.map(({ id }) => id).join()}`;
  }

  #notes(open: Compared[], intended: Compared[][]): string[] {
    const named = ({ use }: Compared): string => displayAction(use.action);
    const guesses = this.#results.filter(
      (each) => each.result === "refused" && each.use.standing === "guessed" && !open.includes(each),
    );
    const texts = (facts: Fact[]): string[] => facts.map(({ text }) => text);
    return [
      ...intended
        .flatMap((same) => same.slice(0, 1))
        .map((each) => `For ${named(each)} the fix ${changeIn(each)}, as fixtrial.yml intends.`),
      ...guesses
        .slice(0, 1)
        .map(
          (each) =>
            `The fix refuses ${counted(guesses.length, "input")} that base accepts and nothing in the repository vouches for, such as ${named(each)}.`,
        ),
      ...this.#results
        .filter(({ result, use }) => result === "reworded" && use.standing !== "guessed" && !use.generated)
        .slice(0, 1)
        .map(
          (each) =>
            `The fix answers ${named(each)} in another form.\n${differenceOf(texts(each.lacking), texts(each.extra))}`,
        ),
    ];
  }

  #row({ use: { action }, base, head, result }: Compared, detail: string): Comparison {
    const [before, after] = [displayTrace(action, base), displayTrace(action, head)];
    const decided_at = result === "kept" ? undefined : this.#explorer.coverageOf(this.#target).deciding(head);
    return {
      input: displayAction(action),
      base: before,
      head: result === "differs" && before === after ? `${after}, wrong` : after,
      detail,
      replay: replayOf(action),
      ...(decided_at && { decided_at }),
    };
  }
}

/** Whether a sensor left a part of an answer, or of the work behind it, out. */
function isCut(trace: Trace): boolean {
  return (
    isFull(trace, "file") ||
    isFull(trace, "sql") ||
    JSON.stringify(trace.replies[0]?.value ?? null).includes('"$fixtrial":"cut"')
  );
}

function accountOf(compared: Compared): string {
  const onBase = worked(compared.base)
    ? " and works on base, but"
    : compared.use.mustSay
      ? " on base, but"
      : " and fails on base, and";
  return `is ${compared.use.origin}${onBase} the fix ${changeIn(compared)}`;
}

function changeIn({ use, result, lacking, extra, head }: Compared): string {
  if (result === "refused") return `refuses it (${displayTrace(use.action, head)})`;
  const listed = (facts: Fact[]): string => {
    const telling = facts.some(({ kind }) => kind !== "item") ? facts.filter(({ kind }) => kind !== "item") : facts;
    return someOf(telling.map(({ kind, text }) => (/word|link/.test(kind) ? `“${text.slice(0, 60)}”` : text)));
  };
  const parts = [lacking.length > 0 && `without ${listed(lacking)}`, extra.length > 0 && `with ${listed(extra)} added`];
  return `answers ${parts.filter(Boolean).join(", and ")}`;
}

/** The input without its credentials, which each run gets anew from its own login. */
export function replayOf(action: Use["action"]): Value {
  return (
    action.kind === "http"
      ? {
          ...action,
          cookies: {},
          headers: Object.fromEntries(Object.entries(action.headers).filter(([name]) => !/auth|token|key/i.test(name))),
        }
      : action
  ) as Value;
}
