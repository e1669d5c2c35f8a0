import { basename } from "node:path";
import type { Repository } from "../git/repository.ts";

/** `owner/name` from the clone's origin, so that every clone gives the same name; otherwise the folder's. */
export async function repositoryName(repository: Repository): Promise<string> {
  const origin = (await repository.tryGit(["config", "--get", "remote.origin.url"])).stdout.toString().trim();
  return nameInAddress(origin || repository.root);
}

/** Leaves out the host, and with it any credentials. */
export function nameInAddress(address: string): string {
  const path = /^(?:(?!file:)[a-z+]+:\/\/[^/]+\/|[^/:]{2,}:(?!\/\/))([^?]+)/i.exec(address)?.[1];
  const trimmed = (path ?? address).replace(/\/?(\.git)?\/?$/, "");
  return path ? trimmed : basename(trimmed);
}
