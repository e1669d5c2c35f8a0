import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Step, succeeded, withNotes } from "../model/checks.ts";
import { sha256 } from "../model/digest.ts";
import { writeWithin } from "./files.ts";
import { passed } from "./steps.ts";

/** Raised when entries of earlier versions must not be used. */
const LAYOUT = 2;
const UNFINISHED = "unfinished-";
const DAY_MS = 24 * 60 * 60_000;
const ABANDONED_AFTER_MS = DAY_MS / 4;
const KEPT_DAYS = 30;
/** A file beside each entry, whose modification time says when the entry may go. */
const EXPIRY = ".expiry";
/** A file in an entry, with the notes of the step that filled it. */
const NOTES = ".notes.json";
/** What could not be had may be there tomorrow. */
const PARTIAL_DAYS = 1;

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
  /** How long it stays without being used. */
  keptDays?: number;
  /** Fills `folder`, which is then renamed to `place`. */
  fill: (folder: string, place: string) => Promise<Step & { isPartial?: boolean }>;
}

const filling = new Map<string, Promise<Entry>>();

/**
 * A folder that is filled once and never written again. It appears by a rename, so a run that is killed or raced
 * leaves no half-made entry.
 */
export async function cached(cacheDir: string, recipe: Recipe): Promise<Entry> {
  const digest = sha256(JSON.stringify([LAYOUT, process.platform, process.arch, recipe.key]));
  const folder = join(cacheDir, `${recipe.name}-${digest.slice(0, 32)}`);
  if (existsSync(join(folder, NOTES))) await removeUnused(cacheDir);
  if (!existsSync(folder) && !filling.has(folder))
    filling.set(
      folder,
      fill(cacheDir, folder, recipe).finally(() => filling.delete(folder)),
    );
  const entry = (await filling.get(folder)) ?? { folder, step: passed(recipe.label) };
  if (!succeeded(entry.step)) return entry;
  const kept = await readFile(join(folder, NOTES), "utf8").catch(() => "{}");
  const { notes = [], isPartial } = JSON.parse(kept) as { notes?: string[]; isPartial?: boolean };
  // A cache that is read-only, or another user's, still serves.
  if (!isPartial) await renew(folder, recipe.keptDays ?? KEPT_DAYS).catch(() => {});
  return { folder, step: withNotes(entry.step, notes) };
}

async function renew(folder: string, days: number): Promise<void> {
  const expiry = new Date(Date.now() + days * DAY_MS);
  await writeFile(folder + EXPIRY, "");
  await utimes(folder + EXPIRY, expiry, expiry);
}

async function fill(cacheDir: string, folder: string, recipe: Recipe): Promise<Entry> {
  await mkdir(cacheDir, { recursive: true });
  await removeUnused(cacheDir);
  const unfinished = await mkdtemp(join(cacheDir, UNFINISHED));
  try {
    const { isPartial, ...step } = await recipe.fill(unfinished, folder);
    if (!succeeded(step)) return { folder, step: { ...step, command: recipe.label } };
    if (step.notes) await writeWithin(unfinished, NOTES, JSON.stringify({ notes: step.notes, isPartial }));
    await rename(unfinished, folder).catch((error: unknown) => {
      // Another run may have finished the same entry first.
      if (!existsSync(folder)) throw error;
    });
    if (isPartial) await renew(folder, PARTIAL_DAYS);
    return { folder, step: passed(recipe.label) };
  } finally {
    await rm(unfinished, { recursive: true, force: true });
  }
}

async function removeUnused(cacheDir: string): Promise<void> {
  for (const name of await readdir(cacheDir)) {
    const path = join(cacheDir, name);
    const stats = (name.startsWith(UNFINISHED) || name.endsWith(EXPIRY)) && (await stat(path).catch(() => undefined));
    // The margin also covers the moment at which an expiry has been written and not yet set.
    if (!stats || Date.now() - stats.mtimeMs < ABANDONED_AFTER_MS) continue;
    // An entry goes by a rename too, so that no run finds half of it.
    const leaving = join(cacheDir, UNFINISHED + name);
    if (name.endsWith(EXPIRY)) await rename(path.slice(0, -EXPIRY.length), leaving).catch(() => {});
    for (const unused of [path, leaving]) await rm(unused, { recursive: true, force: true }).catch(() => {});
  }
}
