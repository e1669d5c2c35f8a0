import { posix as path } from "node:path";
import { eventsOf, type Trace } from "../../model/trace.ts";
import { isWithin } from "../../model/paths.ts";
import type { Aim } from "../probing.ts";
import { distinct, textOf } from "./text.ts";

/** Where a slot's value lands in a file's path. */
export interface ServedFolder {
  /** The outermost folder that any input chooses from. Leaving it is the effect. */
  root: string;
  /** The folder from which this slot's value starts. */
  start: string;
  /** What the code puts before and after the value, within the file's name. */
  prefix: string;
  suffix: string;
}

export function servedFolder(aim: Aim): ServedFolder {
  const own = landing(aim.marked, aim) ?? locateSample(aim);
  const outer = aim.allMarked.map((trace) => landing(trace, aim)?.start ?? own.start);
  const enclosing = outer.filter((start) => isWithin(own.start, start) && start !== aim.root);
  const [root = own.start] = enclosing.sort((a, b) => a.length - b.length);
  // When the value is the whole path, the folder that ordinary values name is the one that is meant to be served.
  const [first = "", ...rest] = textOf(aim.sample).split("/");
  const named = root === aim.root && rest.length > 0 && /^\w/.test(first) ? path.join(root, first) : root;
  return { ...own, root: named };
}

/** The shipped files of the folder, written as this slot would name them. */
export function servedNames(aim: Aim): string[] {
  const { root, start, prefix, suffix } = servedFolder(aim);
  if (root === aim.root) return [];
  const files = aim.files.map((file) => path.join(aim.root, file)).filter((file) => isWithin(file, root));
  // The value may name a folder, with the file's name coming from elsewhere.
  const folders =
    suffix === "" || suffix.startsWith("/")
      ? files.map((file) => path.dirname(file) + suffix).filter((folder) => folder !== start + suffix)
      : [];
  const names = [...files, ...folders]
    .filter((file) => isWithin(file, root) && isWithin(file, start) && file.endsWith(suffix))
    .map((file) => path.relative(start, file))
    .filter((name) => name.startsWith(prefix) && !/(^|\/)\./.test(name));
  return distinct(names.map((name) => name.slice(prefix.length, name.length - suffix.length)));
}

function landing(trace: Trace, aim: Aim): Omit<ServedFolder, "root"> | undefined {
  const carried = textOf(aim.carry(aim.mark));
  const [first, ...later] = eventsOf(trace, "file").filter((event) => event.path.includes(aim.mark));
  // A folder is made or looked at before the file that the value is meant for is written into it.
  const inside = later.find((event) => event.writes && event.path.startsWith(`${first?.path}/`));
  const file = ((typeof aim.sample !== "object" && inside) || first)?.path ?? pathAtLine(trace, aim, carried);
  if (!file) return undefined;
  const value = carried && file.includes(carried) ? carried : aim.mark;
  const before = file.slice(0, file.indexOf(value));
  const cut = before.lastIndexOf("/");
  // The value is the whole path, from the top.
  if (cut <= 0) return undefined;
  return {
    start: before.slice(0, cut),
    prefix: before.slice(cut + 1),
    suffix: file.slice(before.length + value.length),
  };
}

/** Where no sensor sees files being opened, the line itself may hold the path, with a folder before the value. */
function pathAtLine(trace: Trace, aim: Aim, carried: string): string | undefined {
  const written = eventsOf(trace, "line")
    .flatMap(({ values }) => values)
    .find((text) => carried && text.slice(0, Math.max(0, text.indexOf(carried))).includes("/"));
  return written && path.resolve(aim.workingFolder, written);
}

/** Without a sensor, the shipped file that the ordinary value names shows the folder. */
function locateSample(aim: Aim): Omit<ServedFolder, "root"> {
  const name = `/${textOf(aim.sample)}`;
  const opened = eventsOf(aim.ordinary, "file").map((event) => event.path);
  const known = [...opened, ...aim.files.map((file) => path.join(aim.root, file))];
  const file =
    known.find((file) => file.endsWith(name)) ?? known.find((file) => file.replace(/\.\w+$/, "").endsWith(name));
  if (!file || file.lastIndexOf(name) === 0) return { start: aim.root, prefix: "", suffix: "" };
  const at = file.lastIndexOf(name);
  return { start: file.slice(0, at), prefix: "", suffix: file.slice(at + name.length) };
}
