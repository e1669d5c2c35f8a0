import type { Pull } from "../api/pulls.ts";

const NUMBER = String.raw`(?:no\. ?|#)?\d{1,9}\b`;
const NAMED = new RegExp(
  String.raw`\b(?:code[ -]scanning|codeql)(?: security)? alerts?:? (${NUMBER}(?:(?:,? and |, | & )${NUMBER}(?! \w+s\b))*)`,
  "gi",
);
const LINK = /https?:\/\/[^\s/]+\/([^\s/]+\/[^\s/]+)\/security\/code-scanning\/(\d{1,9})\b/g;
const AUTOFIX_BRANCH = /(?:^|\/)alert-autofix-(\d{1,9})$/;
const REVERT = /^(\w+(\(.*\))?: )?revert\b/i;
/** A changelog's entry, which ends with the pull request or the commit that did it. */
const EARLIER_WORK = /\(\[?(#\d+|[0-9a-f]{7,40})[\])]| in \S+\/pull\/\d/;
const DISCLAIMER =
  /(\bnot|n't) (yet |be )?(fix|address|cover|resolve|touch|part of|in scope)|\b(follow-?up|out of scope|unrelated|see also|still open|remains? open|left for|separate (PR|pull request))\b/i;

type Text = Pick<Pull, "repository" | "title" | "body"> & { head: { ref: string } };

/**
 * The numbers of the alerts that a pull request says it fixes: in its branch, title, body or commits' subjects.
 * Trying one that is only mentioned would reject a pull request for what it never promised.
 */
export function claimedNumbers(pull: Text, subjects: string[]): number[] {
  if (isRevert(pull)) return [];
  // A comment is a template's hint, and a quotation is someone else's word.
  const body = (pull.body ?? "").replace(/<!--[^]*?(-->|$)/g, "").replace(/^ *>.*/gm, "");
  // Dependency updates fold another project's release notes away, with that project's numbers.
  const unfolded = body.replace(/<details[^]*?(<\/details>|$)/gi, "");
  const numbers = [
    ...(AUTOFIX_BRANCH.exec(pull.head.ref)?.slice(1) ?? []),
    ...[pull.title, ...promisesIn(unfolded), ...ownSubjects(subjects)].flatMap(numbersNamedIn),
    ...promisesIn(body)
      .flatMap((sentence) => [...sentence.matchAll(LINK)])
      .filter(([, repository]) => repository?.toLowerCase() === pull.repository.toLowerCase())
      .map(([, , number]) => number),
  ];
  return [...new Set(numbers.map(Number))].toSorted((a, b) => a - b);
}

function promisesIn(body: string): string[] {
  return body
    .split("\n")
    .filter((line) => !EARLIER_WORK.test(line))
    .flatMap((line) => line.split(/(?<=[.!?;])\s+(?=[A-Z])/))
    .filter((sentence) => !DISCLAIMER.test(sentence));
}

/** Fixes that are a small part of a long branch, as in a release, are not what the pull request is about. */
function ownSubjects(subjects: string[]): string[] {
  const reverts = subjects.filter((subject) => REVERT.test(subject));
  const standing = subjects.filter(
    (subject) => !subject.startsWith("Merge ") && !reverts.some((revert) => revert.includes(subject)),
  );
  const fixes = standing.filter((subject) => !EARLIER_WORK.test(subject) && numbersNamedIn(subject).length > 0);
  return fixes.length * 2 >= standing.length ? fixes : [];
}

function numbersNamedIn(text: string): string[] {
  return [...text.matchAll(NAMED)].flatMap(([, list = ""]) => list.match(/\d+/g) ?? []);
}

/** Whether it presents itself as a fix for code scanning alerts, with or without their numbers. */
export function claimsSomeAlert(pull: Text): boolean {
  const words = `${pull.title}\n${pull.head.ref.replaceAll("-", " ")}`;
  return (
    !isRevert(pull) &&
    /\b(fix|resolv|address)\w*\b.{0,80}\b(code[ -]scanning|codeql)( security)? alerts?\b/i.test(words)
  );
}

function isRevert({ title, head }: Text): boolean {
  return REVERT.test(title) || /^revert-\d+-/.test(head.ref);
}
