import { posix } from "node:path";
import type { Snapshot } from "../../../model/fix.ts";
import { textOf } from "../../../ecosystems/files.ts";
import { isFromIndex, pipFile } from "./requirements.ts";

const REQUIREMENTS_FILE = /^(requirements?\/[\w.-]+|[\w.-]*requirements?[\w.-]*)\.(txt|in)$/;
const QUOTED_WITH_VERSION = /(?<=["'])[\w.-]+(\[[\w ,.-]*\])? *[<>=~!]=? *\d[^"']*(?=["'])/g;

/**
 * The packages that the project names outside its usual lists: for an extra, or in a file or a variable that its build
 * script reads. That script is not run, so these only say which release to take for a module that the code imports.
 */
export async function mentionedRequirements(snapshot: Snapshot, directory: string): Promise<string[]> {
  const files = (await snapshot.files())
    .map((file) => posix.relative(`/${directory}`, `/${file}`))
    .filter((file) => REQUIREMENTS_FILE.test(file));
  const listed = await Promise.all(files.map((file) => pipFile(snapshot, directory, file)));
  const [metadata = "", ...manifests] = await Promise.all(
    ["PKG-INFO", "setup.py", "pyproject.toml"].map((name) => textOf(snapshot, directory, name)),
  );
  const built = metadata.match(/(?<=^Requires-Dist: )[^;\r\n]+/gm) ?? [];
  const quoted = manifests.flatMap((text) => text.match(QUOTED_WITH_VERSION) ?? []);
  return [...built, ...listed.flat(), ...quoted].map((line) => line.trim()).filter(isFromIndex);
}
