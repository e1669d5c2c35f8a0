import type { Pull } from "../api/pulls.ts";

const NUMBER = String.raw`(?:no\. ?|#)?\d{1,9}\b`;
const NAMED = new RegExp(
  String.raw`\b(?:code[ -]scanning|codeql)(?: security)? alerts?:? (${NUMBER}(?:(?:,? and |, | & )${NUMBER}(?! \w+s\b))*)`,
  "gi",
);
const LINK = /https?:\/\/[^\s/]+\/([^\s/]+\/[^\s/]+)\/security\/code-scanning\/(\d{1,9})\b/g;
const AUTOFIX_BRANCH = /(?:^|\/)alert-autofix-(\d{1,9})$/;
const REVERT = /^(\w+(\(.*\))?: )?revert\b/i;
/** Trying an alert that the author only mentions would reject a fix for what it never promised. */
const DISCLAIMER =
  /(\bnot|n't) (yet |be )?(fix|address|cover|resolve|touch|part of|in scope)|\b(follow-?up|out of scope|unrelated|see also|still open|remains? open|left for|separate (PR|pull request))\b/i;

type Text = Pick<Pull, "repository" | "title" | "body"> & { head: { ref: string } };

/** The numbers of the alerts that a pull request says it fixes: in its branch, title, body or commits' subjects. */
export function claimedNumbers(pull: Text, subjects: string[]): number[] {
  if (isRevert(pull)) return [];
  const reverted = subjects.filter((subject) => REVERT.test(subject));
  const standing = subjects.filter((subject) => !reverted.some((revert) => revert.includes(subject)));
  // A comment is a template's hint, and a quotation is someone else's word.
  const body = (pull.body ?? "").replace(/<!--[^]*?(-->|$)|^\s*>.*/gm, "");
  const sentences = body.split(/\n|(?<=[.!?;])\s+(?=[A-Z])/).filter((sentence) => !DISCLAIMER.test(sentence));
  const text = [pull.title, ...sentences, ...standing].join("\n");
  const numbers = [
    ...(AUTOFIX_BRANCH.exec(pull.head.ref)?.slice(1) ?? []),
    ...[...text.matchAll(NAMED)].flatMap(([, list = ""]) => list.match(/\d+/g) ?? []),
    ...[...text.matchAll(LINK)]
      .filter(([, repository]) => repository?.toLowerCase() === pull.repository.toLowerCase())
      .map(([, , number]) => number),
  ];
  return [...new Set(numbers.map(Number))].toSorted((a, b) => a - b);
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
