import type { Tracked } from "../../ledger/tracked.ts";
import { groupBy } from "../../model/groups.ts";
import { isRepositoryName, type PullAddress } from "../api/server.ts";

/** A pull request, with the attempts of all its pushes. */
export interface Candidate {
  address: PullAddress;
  attempts: Tracked[];
}

/** Leaves out the attempts that the ledger cannot place on GitHub. */
export function candidatesAmong(attempts: Tracked[]): Candidate[] {
  const placed = attempts.flatMap((tracked) => {
    const { repository = "", pull_request = "", provisional } = tracked.attempt;
    const number = /(?:^#?|\/pull\/)(\d{1,9})$/.exec(pull_request)?.[1];
    return number && isRepositoryName(repository) && !provisional
      ? [{ tracked, address: { repository, number: Number(number) } }]
      : [];
  });
  return [...groupBy(placed, ({ address }) => nameOf(address)).values()].flatMap((group) =>
    group.slice(0, 1).map(({ address }) => ({ address, attempts: group.map(({ tracked }) => tracked) })),
  );
}

export function nameOf({ repository, number }: PullAddress): string {
  return `${repository}#${number}`;
}
