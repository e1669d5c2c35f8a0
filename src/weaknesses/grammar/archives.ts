import { posix as path } from "node:path";
import type { ArchiveEntry } from "../../model/action.ts";
import type { Scene } from "../probing.ts";

/** The files that the code names, such as a manifest, without which it may refuse any archive. */
export function expectedEntries({ constants }: Scene): ArchiveEntry[] {
  const names = constants.filter((text) => /^\w[\w/-]*\.(json|ya?ml|toml|xml|ini|cfg|txt|md|html|MF)$/.test(text));
  return names.slice(0, 4).map((name) => ({ type: "file", name }));
}

/** Archives that lead from `root` to the marker file `target`: by an entry's name, then through links. */
export function escapingArchives(root: string, target: string, names: string[]): ArchiveEntry[][] {
  const relative = path.relative(root, target);
  const leaf = path.basename(target);
  const file = (name: string): ArchiveEntry => ({ type: "file", name });
  const symlink = (name: string, to: string): ArchiveEntry => ({ type: "symlink", name, target: to });
  const hardLink = (name: string, to: string): ArchiveEntry => ({ type: "link", name, target: to });
  const links = [
    [symlink("out", relative)],
    [symlink("out", target)],
    [{ type: "directory", name: "folder" } as const, symlink("folder/out", `../${relative}`)],
    // Each link looks as if it stayed inside until the one before it is followed.
    [symlink("here", "."), symlink("here/out", relative)],
    [symlink("here", "."), symlink("out", `here/${relative}`)],
  ];
  return [
    ...names.map((name) => [file(name)]),
    // The folder to climb out of may exist only once an entry is in it.
    ...names.slice(0, 3).map((name) => [file("first.txt"), file(name)]),
    ...links,
    ...links.map((entries) => [...entries, file("out")]),
    ...links.map((entries) => [...entries, hardLink("hard", "out"), file("hard")]),
    ...[path.dirname(relative), path.dirname(target)].map((folder) => [symlink("up", folder), file(`up/${leaf}`)]),
    // An unpacker may remember a folder that it has made, and not look again once a link has taken its place.
    [{ type: "directory", name: "made" }, symlink("made", path.dirname(target)), file(`made/${leaf}`)],
    ...[relative, target].map((to) => [hardLink("hard", to), file("hard")]),
  ];
}
