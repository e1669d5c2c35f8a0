import { chmodSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
// Loaded first, so that at exit the processes are stopped before their folders go.
import "./run.ts";

const folders = new Set<string>();
process.once("exit", () => folders.forEach(remove));

/** Lends a private temporary folder, which is gone when the work ends or the process exits. */
export async function withScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "fixtrial-"));
  folders.add(folder);
  try {
    return await work(folder);
  } finally {
    remove(folder);
  }
}

function remove(folder: string): void {
  folders.delete(folder);
  const options = { recursive: true, force: true, maxRetries: 3 };
  try {
    rmSync(folder, options);
  } catch {
    // Overlays and Go's module cache leave folders that not even their owner may change.
    unlock(folder);
    rmSync(folder, options);
  }
}

function unlock(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) unlock(join(folder, entry.name));
  }
}
