import { sep } from "node:path";

/** Whether a path is the folder or lies below it. Both have to be normalised already. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`) || path.startsWith(folder + sep);
}

export function isWorkflow(file: string): boolean {
  return /^\.github\/workflows\/[^/]+\.ya?ml$|(^|\/)action\.ya?ml$/.test(file);
}
