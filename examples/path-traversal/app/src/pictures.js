import { readFile } from "node:fs/promises";
import path from "node:path";

const PICTURES = path.resolve("pictures");

export function readPicture(name) {
  return readFile(path.join(PICTURES, name));
}
