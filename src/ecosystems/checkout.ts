import { join } from "node:path";
import type { Snapshot } from "../model/fix.ts";
import type { Project } from "./ecosystem.ts";
import { isFolderWithin, readWithin } from "./files.ts";

/** The files of the user's checkout as they are on disk. */
export function checkoutFiles(project: Pick<Project, "checkout">): Pick<Snapshot, "read"> {
  return { read: (file) => readWithin(project.checkout, file) };
}

/**
 * A folder of dependencies that the user installed. The checkout may be at the fix, so a folder that is a link or holds
 * files of the fix does not count.
 */
export async function installedFolder(project: Project, path: string): Promise<string | undefined> {
  const committed = (await project.fix.head.files()).some((file) => file.startsWith(`${path}/`));
  return !committed && (await isFolderWithin(project.checkout, path)) ? join(project.checkout, path) : undefined;
}
