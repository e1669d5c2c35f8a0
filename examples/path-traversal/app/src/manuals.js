import { readFile } from "node:fs/promises";
import path from "node:path";

const MANUALS = path.resolve("manuals");

export function readManual(name) {
  const file = path.join(MANUALS, name);
  return readFile(file);
}
