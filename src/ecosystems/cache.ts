import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { type Step, succeeded } from "../model/checks.ts";
import { sha256 } from "../model/digest.ts";
import { passed } from "./steps.ts";

const UNFINISHED = "unfinished-";
const ABANDONED_AFTER_MS = 6 * 60 * 60_000;

export interface Entry {
  /** Exists only when the step succeeded. */
  folder: string;
  step: Step;
}

export interface Recipe {
  name: string;
  /** Everything that decides the entry's content. */
  key: unknown;
  /** What the record shows, whether the entry was there or not. */
  label: string;
  fill: (folder: string) => Promise<Step>;
}

const filling = new Map<string, Promise<Entry>>();

/**
 * A folder that is filled once and never written again. It appears by a rename, so a run that is killed or raced
 * leaves no half-made entry.
 */
export function cached(cacheDir: string, recipe: Recipe): Promise<Entry> {
  const digest = sha256(JSON.stringify([process.platform, process.arch, recipe.key]));
  const folder = join(cacheDir, `${recipe.name}-${digest.slice(0, 32)}`);
  if (existsSync(folder)) return Promise.resolve({ folder, step: passed(recipe.label) });
  const entry = filling.get(folder) ?? fill(cacheDir, folder, recipe).finally(() => filling.delete(folder));
  filling.set(folder, entry);
  return entry;
}

async function fill(cacheDir: string, folder: string, recipe: Recipe): Promise<Entry> {
  await mkdir(cacheDir, { recursive: true });
  await removeAbandoned(cacheDir);
  const unfinished = await mkdtemp(join(cacheDir, UNFINISHED));
  try {
    const step = await recipe.fill(unfinished);
    if (!succeeded(step)) return { folder, step: { ...step, command: recipe.label } };
    await rename(unfinished, folder).catch((error: unknown) => {
      // Another run may have finished the same entry first.
      if (!existsSync(folder)) throw error;
    });
    return { folder, step: passed(recipe.label) };
  } finally {
    await rm(unfinished, { recursive: true, force: true });
  }
}

async function removeAbandoned(cacheDir: string): Promise<void> {
  for (const name of await readdir(cacheDir)) {
    const stats = name.startsWith(UNFINISHED) && (await stat(join(cacheDir, name)).catch(() => undefined));
    if (stats && Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS) {
      await rm(join(cacheDir, name), { recursive: true, force: true });
    }
  }
}
