// What the ledger knows of a repository's fixes and facts. A trial's record says which helper its fix taught or reused.
import type { Repository } from "../git/repository.ts";
import type { Entry, StoredOf } from "../ledger/event.ts";
import { type Ledger, withLedger } from "../ledger/ledger.ts";
import { locateLedger } from "../ledger/location.ts";
import { repositoryName } from "../ledger/repository-name.ts";
import { readAttempts, type Tracked } from "../ledger/tracked.ts";
import { recordNamed } from "../ledger/trial-entries.ts";
import type { AlertReview } from "../model/review.ts";
import { GUARDABLE } from "../review/conventions/subjects.ts";
import { memoryLink, memoryRetraction } from "./events.ts";

export interface TriedFix extends Tracked {
  /** Undefined for an imported attempt, which has no record. */
  review: AlertReview | undefined;
}

export interface Recollection {
  /** The repository, as the ledger names it. */
  name: string;
  fixes: TriedFix[];
  links: StoredOf<typeof memoryLink>[];
  retractions: StoredOf<typeof memoryRetraction>[];
  append(entries: Entry[]): Promise<unknown>;
}

export async function recollect(repository: Repository, location: string | undefined): Promise<Recollection> {
  const using = async <T>(use: "read" | "write", work: (ledger: Ledger) => Promise<T>): Promise<T> =>
    withLedger(await locateLedger({ ledger: location, stateDir: repository.stateDir }, use), work);
  const name = await repositoryName(repository);
  return using("read", async (ledger) => {
    const fixes: TriedFix[] = [];
    for (const tracked of await readAttempts(ledger)) {
      const { repository: owner = name, provisional } = tracked.attempt;
      if (owner === name && !provisional) fixes.push({ ...tracked, review: await reviewOf(ledger, tracked) });
    }
    const events = (await ledger.read(memoryLink, memoryRetraction)).filter(({ body }) => body.repository === name);
    return {
      name,
      fixes,
      links: events.filter((event) => event.type === "memory_link"),
      retractions: events.filter((event) => event.type === "memory_retraction"),
      append: (entries) => using("write", (writable) => writable.append(entries)),
    };
  });
}

async function reviewOf(ledger: Ledger, { attempt }: Tracked): Promise<AlertReview | undefined> {
  if (!GUARDABLE.some(({ id }) => id === attempt.alert_class)) return undefined;
  const record = await recordNamed(ledger, attempt.record);
  return record?.observations.alerts.find(({ alert }) => alert.id === attempt.alert_id)?.review ?? undefined;
}

/** Whether the attempt is this commit, as tried or as merged. An imported hash may be abbreviated. */
export function isCommit({ attempt, merge }: Tracked, hash: string): boolean {
  return [attempt.head_revision, merge?.body.commit].some(
    (known) => known && known.length >= 7 && hash.startsWith(known),
  );
}
