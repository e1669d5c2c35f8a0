import * as z from "zod";
import { defineEvent, type Entry } from "../ledger/event.ts";

const about = z.object({ repository: z.string(), helper: z.string() });

/** One edge of what was built on a helper. Its ends are named `helper:NAME`, `fix:COMMIT` or `fact:TEXT`. */
export const Link = z.object({
  from: z.string(),
  to: z.string(),
  relation: z.enum(["taught", "reused by", "wrapped by", "copied as", "stated in"]),
  /** Read from git history, and not from a trial or an adoption. */
  inferred: z.boolean(),
});
export type Link = z.infer<typeof Link>;

export const memoryLink = defineEvent("memory_link", about.extend(Link.shape));

/** Facts about the helper are refuted for as long as its code has this digest. */
export const memoryRetraction = defineEvent(
  "memory_retraction",
  about.extend({ digest: z.string().nullable(), facts: z.array(z.string()) }),
);

/** A link is recorded once, however often it is found. */
export function linkEntries(repository: string, helper: string, links: Link[]): Entry[] {
  return links.map((link) =>
    memoryLink.entry({ repository, helper, ...link }, { once: [repository, link.from, link.to] }),
  );
}
