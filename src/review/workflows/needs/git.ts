import { posix } from "node:path";
import { operands, optionValues } from "./arguments.ts";
import { credentialOf, UNKNOWN } from "./expressions.ts";
import { atMost, type Context, type Credential, type Need, presenting, required } from "./need.ts";

/** What a git command needs. Those that name an address also tell which credential later pushes will present. */
export function gitNeeds(args: string[], outer: Context): Need[] {
  const context = { ...outer, folder: posix.join(outer.folder, optionValues(args.slice(0, 2), "-C")[0] ?? ".") };
  const { job, folder } = context;
  const words = operands(args, "-C", "-c", "-b", "--branch", "--depth", "--prefix").filter(
    (word) => word !== "subtree",
  );
  const [command, first = "", second = "", third = ""] = words;

  if (command === "push") {
    const needs = pushNeeds(context, credentialIn(first) ?? job.remotes[first]);
    return args.includes("--dry-run") ? atMost("likely", needs) : needs;
  }
  if (command === "clone") {
    job.clones[posix.join(folder, second || posix.basename(first, ".git"))] = credentialIn(first) ?? "maybe";
  }
  const named = command === "remote" ? credentialIn(third) : undefined;
  if (named) {
    // The header that checkout stores outranks a password in a GitHub address, so the two together are in doubt.
    const stored = /^https:.*github\.com/.test(third) ? storedCredential(context) : undefined;
    job.remotes[second] = stored && stored !== named ? "maybe" : named;
  }
  if (command === "config" && /__\w+(token|secret)__/.test(args.join(" "))) job.remotes.origin = "maybe";
  return [];
}

/** A push to the repository, with the credential that it names or else the one that an earlier step stored. */
export function pushNeeds(context: Context, named?: Credential): Need[] {
  const credential = named ?? context.job.remotes.origin ?? storedCredential(context) ?? "maybe";
  return presenting(credential, required("contents: write"));
}

/** That of the innermost clone around the working directory. */
function storedCredential({ job, folder }: Context): Credential | undefined {
  let clone = posix.join(folder, ".").replace(/(?<=.)\/$/, "");
  while (!Object.hasOwn(job.clones, clone) && clone !== posix.dirname(clone)) clone = posix.dirname(clone);
  return job.clones[clone];
}

/** Undefined for a remote's name, and for a GitHub address with no password. */
function credentialIn(address: string): Credential | undefined {
  if (/^(git@|ssh:)/.test(address)) return "other";
  const [, user, host] = /^https?:\/\/(?:([^/]+)@)?([^/]+)/.exec(address) ?? [];
  if (user) return credentialOf(user);
  return host && host !== "github.com" && !host.includes(UNKNOWN) ? "other" : undefined;
}
