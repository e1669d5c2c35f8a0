import { posix as path } from "node:path";
import type { Action } from "../../model/action.ts";
import { firstOfEach } from "../../model/groups.ts";
import { isWithin } from "../../model/paths.ts";
import { servedFolder } from "../../weaknesses/grammar/served-folder.ts";
import type { Approach } from "../attack/approach.ts";
import { withValue } from "../inputs/slots.ts";

const MAX_FILES = 40;

/** Where a folder and a file's name come in fields of their own, the inputs that ask for each shipped file. */
export function filesAcrossSlots(approaches: Approach[]): { approach: Approach; action: Action }[] {
  const [first] = approaches;
  const placed = approaches
    .filter(({ input, slot, seen }) => seen && input === first?.input && slot.place !== "path-tail")
    .map((approach) => ({ approach, ...servedFolder(approach.aim) }))
    .sort((a, b) => a.start.length - b.start.length);
  const parts = firstOfEach(placed, ({ start }) => start);
  const [outer, inner] = [parts[0], parts.at(-1)];
  if (!outer || !inner || parts.length < 2 || outer.start === outer.approach.aim.root) return [];

  const { root, files } = outer.approach.aim;
  const depthOf = (folder: string): number => folder.split("/").length;
  const shipped = files
    .map((file) => path.join(root, file))
    .filter((file) => isWithin(file, outer.start) && depthOf(file) === depthOf(inner.start) + 1 && !/\/\./.test(file))
    .filter((file) => file.endsWith(inner.suffix) && path.basename(file).startsWith(inner.prefix));
  return shipped.slice(0, MAX_FILES).map((file) => {
    const action = parts.reduce((draft, { approach, start, prefix, suffix }) => {
      const name = file.split("/")[depthOf(start)] ?? "";
      return withValue(
        draft,
        approach.slot,
        name.slice(prefix.length, name.length - suffix.replace(/\/.*/s, "").length),
      );
    }, inner.approach.input.action);
    return { approach: inner.approach, action };
  });
}
