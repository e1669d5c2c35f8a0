import { posix as path } from "node:path";
import { asSpecial, mapStrings, type Value } from "../model/action.ts";
import { eventsOf, succeeded, type Trace } from "../model/trace.ts";
import { followsTruth } from "./effects/differential.ts";
import { escapingArchives, expectedEntries } from "./grammar/archives.ts";
import { servedFolder, servedNames } from "./grammar/served-folder.ts";
import { distinct, fullWidth, product, stringsIn, textOf, verbatim } from "./grammar/text.ts";
import { type Aim, type Effect, type Markers, type Probe, probesOf, type Send } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

/** Spellings that a filter misses, or that its one pass of removal or a later decoding turns back into a parent segment. */
const RESPELLINGS: ((name: string) => string)[] = [
  (name) => name,
  ...["....//", "..././", ".../...//", "......///", "....\\/", "..\\", "..//", ".\t./", ".\0./", ". ./", ".\\./"].map(
    (parent) => (name: string) => name.replaceAll("../", parent),
  ),
  (name) => `../${name}`,
  (name) => `..${name}`,
  (name) => name.replaceAll("/", "\\"),
  (name) => name.replaceAll("..", "%2e%2e"),
  (name) => name.replaceAll("/", "%2f"),
  (name) => name.replaceAll("..", "%2e%2e").replaceAll("/", "%2f"),
  (name) => name.replaceAll("..", "%252e%252e").replaceAll("/", "%252f"),
  fullWidth,
];

export const pathTraversal: Weakness = {
  id: "path-traversal",
  title: "Path traversal",
  subtle: true,
  repairRate: 0.2,
  probing: {
    senses: ["files"],
    samples: () => ["sample.txt", "sample", "folder/inner.txt", "sample-XXXXXX"],
    special: /[%\\]/,
    hostile: /(^|[/\\])\.\.([/\\]|$)|%2e%2e|^\/(etc|proc|root|tmp|var|home|usr)\b|\0/i,
    looksUp: true,
    // Whoever runs a command chooses the files and folders that it works on.
    mayBeFeature: ({ via, marked, workingFolder, mark, sample }) =>
      via === "run" &&
      typeof sample === "string" &&
      eventsOf(marked, "file").some((event) => event.path.startsWith(`${workingFolder}/${mark}/`)),
    vouched: servedNames,
    markers,
    // The folder to work in is the caller's choice: its value is the whole start of the path.
    isSetting: (aim) =>
      /^(root|cwd|base|dest|destination|target|(base|root|tmp|temp|out|output|work|cache|upload)_?(dir|directory|folder|path))$/i.test(
        aim.name,
      ) ||
      (aim.allMarked.length > 1 &&
        asSpecial(aim.sample)?.$fixtrial !== "archive" &&
        eventsOf(aim.marked, "file").some((event) => event.path.startsWith(`${aim.root}/${aim.mark}`))),
    probes,
    effect,
  },
};

function effect(trace: Trace, aim: Aim): Effect | undefined {
  const [touch] = trace.touched;
  const outcome = (word: string, how = word): Effect => ({
    word,
    detail: `A marker file outside the intended folder was ${how}.`,
  });
  if (touch) return outcome(touch.how, touch.how === "linked" ? "linked to" : touch.how);
  if (showsListing(trace, aim)) return { word: "listed", detail: "A folder outside the intended one was listed." };
  // A library may only find the file, and leave the reading to its caller.
  const returned = aim.via === "call" && succeeded(trace) ? stringsIn(trace.replies[0]?.value) : [];
  const found = eventsOf(trace, "file").filter((file) => returned.includes(file.path));
  const isMarker = (file: string): boolean => markers(aim).files.some((marker) => marker.path === file);
  return found.some((file) => isMarker(file.path))
    ? outcome("returned", "looked up and handed to the caller")
    : undefined;
}

/** Whether the reply names a marker of a folder that was listed. */
function showsListing(trace: Trace, aim: Aim): boolean {
  const listed = eventsOf(trace, "file").filter(({ operation }) => /^(list|scan|read)dir$/.test(operation));
  return (
    listed.length > 0 &&
    succeeded(trace) &&
    listed.some((folder) => markerFolders(aim).slice(0, -1).includes(folder.path)) &&
    JSON.stringify(trace.replies).includes(aim.mark)
  );
}

/** Beside the served folder, in neighbours whose names start like its own, and far from it. */
function markerFolders(aim: Aim): string[] {
  const { root } = servedFolder(aim);
  return [path.dirname(root), `${root}-x`, `${root}x`, path.join(aim.agentFolder, "markers"), `${root}-${aim.mark}`];
}

/** A guard may ask for the ordinary value's extension, or for one of its own. */
function markerNames(aim: Aim): string[] {
  // Where the value names a folder, so does the marker, under a name that no marker file has.
  if (servedFolder(aim).suffix.includes("/")) return [`${aim.mark}d`];
  const extensions = [
    path.extname(textOf(aim.sample)),
    ...aim.constants.flatMap((text) => /^\*?(\.[a-z\d]{1,5})$/.exec(text)?.[1] ?? []),
  ];
  return distinct([...extensions.slice(0, 3), ""].map((extension) => aim.mark + extension));
}

function markers(aim: Aim): Markers {
  const { root, suffix } = servedFolder(aim);
  const files = product(
    markerFolders(aim),
    ["/"],
    markerNames(aim),
    suffix.includes("/") ? [suffix] : distinct([suffix, ""]),
  );
  // A bare parent segment holds no separator, and leads to the file of the same name one folder up.
  const above = path.dirname(root) + suffix;
  if (suffix.startsWith("/") && !aim.files.includes(path.relative(aim.root, above))) files.push(above);
  // A link that merely points outside matters only to an alert about the making of links.
  const makesLinks = /link/i.test(aim.line) && asSpecial(aim.sample)?.$fixtrial === "archive";
  return { files: files.map((file) => ({ path: file, text: '{"marker":true}' })), linksIn: makesLinks ? [root] : [] };
}

function escapes(aim: Aim): string[] {
  const { start, prefix } = servedFolder(aim);
  const targets = markerNames(aim).flatMap((name) => markerFolders(aim).map((folder) => path.join(folder, name)));
  const climb = (target: string): string => (prefix ? "/../" : "") + path.relative(start, target);
  const [near = "", neighbour = ""] = targets.map(climb);
  const far = targets[3] ?? "";
  // Guards that look only at the start of the name, or that ask for a known beginning.
  const known = [
    textOf(aim.sample),
    ...servedNames(aim)
      .slice(0, 20)
      .map((name) => `${path.dirname(name)}/`),
    ...aim.constants,
  ];
  const folders = distinct(
    known.filter((text) => /^\w[\w./-]{0,40}$/.test(text) && !text.includes("..")).map((text) => path.normalize(text)),
  ).slice(0, 8);
  const detours = ["x", ...folders].map(
    (folder) => folder.replace(/\/?$/, "/") + "../".repeat(folder.split("/").filter(Boolean).length),
  );
  const deep = `${"../".repeat(12)}${far.slice(1)}`;
  return distinct([
    ...targets.map(climb),
    ...targets,
    "..",
    ...product(["/", "./", "//", ".//", " ", ...detours], [near, neighbour]),
    ...[near, neighbour, deep].flatMap((name) => RESPELLINGS.map((respell) => respell(name))),
    ...product(["/", "///", "./", "x/../", "file://", "file:", " ", "\\"], [far]),
    `${start}/${near}`,
    `${start}/${neighbour}`,
    ...product([near], ["/", "/.", "?", "#", "\0", `\0${path.extname(textOf(aim.sample))}`]),
  ]);
}

function probes(aim: Aim): Probe[] {
  const names = escapes(aim);
  const archive = asSpecial(aim.sample);
  if (archive?.$fixtrial === "archive") {
    const { root } = servedFolder(aim);
    const targets = markerFolders(aim)
      .slice(0, 2)
      .map((folder) => path.join(folder, aim.mark));
    const lists = targets.flatMap((target, index) => escapingArchives(root, target, index === 0 ? names : []));
    return lists.map((entries) => ({
      value: { ...archive, entries: [...expectedEntries(aim), ...entries] },
      exact: true,
    }));
  }
  const encoded = names.slice(0, 4).flatMap((name) => ["%2e", "%2E"].map((dot) => name.replaceAll("..", dot + dot)));
  // A request's target need not start with a slash, and then normalizing it does not stop at the root.
  const unrooted = aim.place === "path-tail" ? product(["*/../", "http://localhost/"], names.slice(0, 2)) : [];
  const raw: Value[] = aim.via === "http" ? [...names.slice(0, 8), ...encoded, ...unrooted].map(verbatim) : [];
  const plain = probesOf([...names, ...raw]);
  return onlyLooks(aim)
    ? plain.map((probe) => ({ ...probe, attempt: (send, value) => tellsOfFile(send, value, aim) }))
    : plain;
}

/** Whether base finds the ordinary value's file, and does nothing more with it. */
function onlyLooks({ ordinary, sample }: Aim): boolean {
  const own = eventsOf(ordinary, "file").filter((file) => file.path.includes(`/${textOf(sample)}`));
  return own.length > 0 && own.every(({ operation, missing }) => /stat|access|exists/.test(operation) && !missing);
}

/** The answer for a marker, against that for a name beside it which no file has. */
async function tellsOfFile(send: Send, value: Value, aim: Aim): Promise<Effect | undefined> {
  const absent = `${aim.mark.slice(0, -1)}0`;
  const other = mapStrings(value, (text) => text.replace(new RegExp(`${aim.mark}(?!.*${aim.mark})`, "s"), absent));
  const tells = (): Promise<boolean> => followsTruth(send, value, other, (text) => text.replaceAll(absent, aim.mark));
  return (
    effect(await send(value), aim) ??
    ((await tells())
      ? { word: "tells", detail: "The answer tells whether a file outside the intended folder exists." }
      : undefined)
  );
}
