import type { Snapshot } from "../model/fix.ts";
import { textOf } from "./files.ts";

/** The command of a Procfile's web process. */
export async function procfileCommand(snapshot: Snapshot, directory: string): Promise<string | undefined> {
  return /^web:\s*(\S.*?)\s*$/m.exec(await textOf(snapshot, directory, "Procfile"))?.[1];
}
