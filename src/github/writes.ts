import { InputError } from "../model/errors.ts";
import { GitHubError } from "./api/errors.ts";

/** One change on GitHub, worked out and not yet made, so that it can be shown first. */
export interface Write {
  what: string;
  run(): Promise<unknown>;
}

export interface WritePlan {
  writes: Write[];
  /** What is left out, and why. */
  remarks: string[];
}

export interface Written {
  what: string;
  /** Null when it was done. */
  error: string | null;
}

/** In order. One that GitHub refuses does not hold up the rest, but a rate limit or a stopped canary does. */
export async function carryOut(writes: Write[]): Promise<Written[]> {
  const results: Written[] = [];
  let halt: string | null = null;
  for (const write of writes) {
    try {
      if (halt === null) await write.run();
      results.push({ what: write.what, error: halt });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      results.push({ what: write.what, error: error.message });
      if (!(error instanceof GitHubError) || error.kind === "limited") halt = "Not tried, for the same reason.";
    }
  }
  return results;
}
