import fs from "node:fs";
import { join } from "node:path";

/** The time that the agent gives a marker. */
const PLANTED_MS = Date.parse("2001-01-01");

/** A folder with two files, as new but for the markers that were planted in it. */
export function sampleFolder(scratch: string): string {
  const folder = join(scratch, "samples", "served");
  if (fs.lstatSync(folder, { throwIfNoEntry: false })) clear(folder);
  fs.mkdirSync(join(folder, "folder"), { recursive: true });
  for (const file of ["sample.txt", "folder/inner.txt"]) fs.writeFileSync(join(folder, file), `Text of ${file}\n`);
  return folder;
}

function clear(path: string): void {
  const stats = fs.lstatSync(path);
  if (stats.isFile() && stats.mtimeMs === PLANTED_MS) return;
  if (!stats.isDirectory()) return fs.unlinkSync(path);
  for (const name of fs.readdirSync(path)) clear(join(path, name));
  if (fs.readdirSync(path).length === 0) fs.rmdirSync(path);
}
