import type { Access } from "../../model/matrix.ts";
import type { Actor, Declared, Entry, Policy } from "./schema.ts";

/** One actor's attempt on one object through one entry point, and what the policy says of it. */
export interface Question {
  actor: string;
  entry: string;
  object: string;
  expected: Access;
}

const USUAL = { allowed: [200], written: [200, 201, 202, 204], denied: [403], missing: [404] };

export function questionsOf(policy: Policy): Question[] {
  return Object.entries(policy.entries).flatMap(([entry, { objects = Object.keys(policy.objects), list }]) =>
    Object.keys(policy.actors).flatMap((actor) =>
      objects
        .map((object) => ({ actor, entry, object, expected: accessOf(policy, actor, entry, object) }))
        .filter(({ expected }) => !list || expected !== "missing"),
    ),
  );
}

function accessOf(policy: Policy, actor: string, entry: string, object: string): Access {
  if (policy.objects[object]?.missing) return "missing";
  const holders = [actor, ...actorOf(policy, actor).roles];
  const isIn = (pairs: Policy["allow"]): boolean =>
    holders.some(
      (holder) => Object.hasOwn(pairs, holder) && pairs[holder]?.some((name) => name === object || name === "*"),
    );
  const { allow } = entryOf(policy, entry);
  const allowed = allow ? isIn(allow) : isIn(policy.allow) || isIn(policy.granted);
  return allowed && !isIn(policy.revoked) ? "allowed" : "denied";
}

/** Names were checked when the policy was read. */
export function entryOf(policy: Policy, name: string): Entry {
  return policy.entries[name] as Entry;
}

export function actorOf(policy: Policy, name: string): Actor {
  return policy.actors[name] as Actor;
}

export function isAnonymous(actor: Actor): boolean {
  return !actor.login && Object.keys({ ...actor.headers, ...actor.with }).length === 0;
}

export function isWrite({ request, graphql, writes }: Declared): boolean {
  if (writes !== undefined) return writes;
  if (graphql !== undefined) return /(^|\})\s*mutation\b/.test(graphql.replace(/#.*/g, ""));
  return /^(POST|PUT|PATCH|DELETE) /.test(request ?? "");
}

export function firstReadingEntry(policy: Policy, object: string): string | undefined {
  return Object.entries(policy.entries).find(
    ([, entry]) => !isWrite(entry) && (entry.objects?.includes(object) ?? true),
  )?.[0];
}

/** The statuses that the policy accepts as the answer to a question. */
export function statusesFor(policy: Policy, { actor, entry: name, expected }: Question): number[] {
  const entry = entryOf(policy, name);
  const declared = { ...policy.expect, ...entry.expect };
  if (expected === "allowed")
    return isWrite(entry) ? (entry.expect.allowed ?? USUAL.written) : (declared.allowed ?? USUAL.allowed);
  const refusals = declared[expected] ?? USUAL[expected];
  // GraphQL and lists refuse inside a reply that succeeds.
  const inside = entry.graphql !== undefined || entry.list ? [200] : [];
  if (!isAnonymous(actorOf(policy, actor))) return [...refusals, ...inside];
  const unknown = declared.anonymous ?? [401, ...(declared.denied ?? USUAL.denied)];
  return [...new Set([...unknown, ...(expected === "missing" ? refusals : []), ...inside])];
}
