// When a difference between the revisions' answers says nothing against the fix.
import { posix } from "node:path";
import type { Action } from "../../model/action.ts";
import { eventsOf, type Trace } from "../../model/trace.ts";
import { textOf } from "../../weaknesses/grammar/text.ts";
import { isSpecial } from "../../weaknesses/probing.ts";
import { Harness } from "../harness/harness.ts";
import { slotsOf, valueAt } from "../inputs/slots.ts";
import type { OraclePlan, Target } from "../plan.ts";
import { isErrorPage } from "../search/progress.ts";
import { type Fact, factsOf, missingFrom, withoutEcho, worked } from "./answers.ts";
import type { Use } from "./use.ts";
import { useOfText } from "./work.ts";

type PlayOnBoth = (use: Use, action: Action) => Promise<[base: Trace, head: Trace]>;

const INSTRUMENTATION = /__fixtrial\d+\w*\(/;
export const WORD = /[\p{L}\d]+/gu;

export class Excuses {
  readonly #target: Target;
  readonly #plan: OraclePlan;
  readonly #base: Harness;
  readonly #onBoth: PlayOnBoth;

  constructor(target: Target, plan: OraclePlan, base: Harness, onBoth: PlayOnBoth) {
    this.#target = target;
    this.#plan = plan;
    this.#base = base;
    this.#onBoth = onBoth;
  }

  /** Base may misread a value that holds the sink's own characters, so head only has to show it and to find something. */
  async baseMangles(use: Use, base: Trace, head: Trace, lacking: Fact[], extra: Fact[]): Promise<boolean> {
    const { text = "", nonsense = use.action } = use.carried ?? {};
    const shows = (trace: Trace, word: string): boolean =>
      factsOf(trace).some(
        ({ text: said }) => said.includes(word) && !/^[\w#]/.test(said.slice(said.indexOf(word) + word.length)),
      );
    const words = text.split(/\s+/);
    if (words.some((word) => shows(base, word) && !shows(head, word))) return false;
    // An entity that is left once a page is decoded has been escaped twice.
    if (use.action.kind === "http" && extra.some((each) => /&#?\w+;/.test(each.text)) && !/&#?\w+;/.test(text))
      return false;
    if (use.generated && words.every((word) => shows(head, word))) {
      if (words.some((word) => !shows(base, word)) || ![...lacking, ...extra].some((each) => isNew(each, text)))
        return true;
      if (lacking.length === 0) return false;
    }
    const isMarkup = /<(\w+)[^>]*>.*<\/\1>/s.test(text);
    if (
      !isSpecial(this.#target.probing, text, this.#target.scene) ||
      isMarkup ||
      lacking.some(({ kind }) => kind === "place")
    )
      return false;
    if (words.every((word) => shows(head, word)) && ![...lacking, ...extra].some((each) => isNew(each, text)))
      return true;
    const [baseBlank, headBlank] = await this.#onBoth(use, nonsense);
    return (
      finds(use, head, headBlank) ||
      !finds(use, base, baseBlank) ||
      words.every((word) => shows(head, word) && !this.#target.probing.looksUp)
    );
  }

  /** Base finds nothing for the input, or the fix takes only known values where this one is made up. */
  async provesNothing(
    use: Use,
    [base, head]: [Trace, Trace],
    { result, lacking = [] }: { result: string; lacking?: Fact[] },
  ): Promise<boolean> {
    const { carried, generated, standing } = use;
    if (result === "differs" && this.#servesSource(use, base, lacking)) return true;
    if (result === "differs" && worked(base) && this.#target.probing.showsWeakness?.(base)) return true;
    if (use.mayBeRefused && result === "refused") return true;
    if (standing === "established" || use.mustSay || !worked(base)) return false;
    // What a stand-in answers may be of no use to the program, but the request to it was made.
    const asksOtherwise =
      result === "differs" && base.contacts.length > 0 && lacking.some(({ kind }) => kind === "place");
    if (!asksOtherwise && isErrorPage(use.action, base, this.#target, this.#plan)) return true;
    if (!carried || standing === "guessed") return false;
    if (generated?.isKnown && !generated.mayBeRefused && result === "differs") return false;
    const [baseBlank, headBlank] = await this.#onBoth(use, carried.nonsense);
    const isUsed = JSON.stringify([factsOf(base), eventsOf(base, "spawn"), eventsOf(base, "stand-in"), base.output]);
    const writes = eventsOf(base, "sql").some(({ text }) => !/^\W*select/i.test(text));
    const [word = ""] = carried.text.match(WORD) ?? [];
    // Base may say yes to nonsense too, and then a no from head is no mere refusal to look.
    const answersAnew = result === "differs" && finds(use, head, headBlank);
    if (
      !answersAnew &&
      worked(baseBlank) &&
      this.#target.probing.looksUp &&
      !finds(use, base, baseBlank) &&
      !isUsed.includes(word) &&
      !writes
    )
      return true;
    if (!generated || generated.isKnown) return false;
    const [blankBefore, blankAfter] = [factsOf(baseBlank), factsOf(headBlank)];
    const { mark } = this.#target.scene;
    const takesOnlyKnown =
      (!worked(headBlank) && baseBlank.replies[0]?.status !== headBlank.replies[0]?.status) ||
      missingFrom(blankAfter, blankBefore).some(({ text }) => text.includes(mark));
    // A fix may also refuse in silence, by not handing the value on.
    const isRefused = result === "refused" || lacking.some(({ text }) => text === useOfText(carried.text));
    // A value that head takes, and then makes something else of than of nonsense, was not turned away as unknown.
    const isAltered = !isRefused && worked(head) && finds(use, head, headBlank);
    return (takesOnlyKnown && !isAltered) || (generated.mayBeRefused === true && isRefused);
  }

  /** A served folder may hold source files, which the fix or the instrumentation changes. */
  #servesSource({ action }: Use, base: Trace, lacking: Fact[]): boolean {
    const { fix, recording } = this.#plan;
    const edited = [
      ...fix.changes.flatMap(({ basePath }) => basePath ?? []),
      ...recording.edits.keys(),
      ...(this.#base.config.edits?.keys() ?? []),
    ];
    const named = slotsOf(action).map((slot) => posix.basename(textOf(valueAt(action, slot) ?? null)));
    // Source that is served from memory, or under another address, shows by its instrumentation.
    if (lacking.some(({ text }) => INSTRUMENTATION.test(text))) return true;
    // A folder is served by its index file.
    const isNamed = (path: string): boolean =>
      path
        .split("/")
        .slice(-2)
        .some((part) => named.includes(part));
    const opened = eventsOf(base, "file").filter(({ operation }) => /open|read/i.test(operation));
    return opened.some(({ path }) => isNamed(path) && edited.some((file) => path.endsWith(`/${file}`)));
  }
}

/** Whether an answer tells more than that for nonsense does. */
export function finds({ carried }: Use, trace: Trace, blank: Trace): boolean {
  const found = missingFrom(factsOf(blank), factsOf(trace));
  return found.some(({ kind }) => kind === "item") || withoutEcho(found, carried?.text ?? "").length > 0;
}

/** Whether a fact holds more than pieces of the input. */
export function isNew({ text }: Fact, input: string): boolean {
  return (text.match(WORD) ?? []).some((word) => !input.includes(word));
}
