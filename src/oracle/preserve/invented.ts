import { eventsOf, type Trace } from "../../model/trace.ts";
import { distinct } from "../../weaknesses/grammar/text.ts";
import type { Project } from "../discover/project.ts";
import type { Target } from "../plan.ts";

// A fix may let through only hosts, files or folders that it made up itself.

const PLACE = /^(https?:\/\/)?([\w-]+\.)+[a-z]\w+(\/|$)|^(\/[\w.-]+)+\/?$/i;

/** Whether the fix writes a text that is nowhere else in the repository. */
export function isInvented(text: string, { scene }: Target, { sources, docs, data, tests }: Project): boolean {
  return (
    scene.added.includes(text) &&
    ![sources, docs, data, tests].some((texts) => [...texts.values()].some((known) => known.includes(text)))
  );
}

/** The invented places that head last compared an input with. None where one of them is the repository's own. */
export function inventedList(head: Trace, target: Target, project: Project): string[] {
  const operands = eventsOf(head, "operand");
  const last = operands.filter(({ id }) => id === operands.at(-1)?.id).flatMap(({ texts }) => texts);
  const listed = distinct(last.map((text) => text.replace(/^\./, ""))).filter(
    (text) => PLACE.test(text) && target.scene.added.includes(text),
  );
  return listed.every((text) => isInvented(text, target, project)) ? listed : [];
}
