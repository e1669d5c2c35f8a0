const DOUBT = new RegExp(
  [
    /\b(not (entirely |completely |fully |100% )?(sure|certain|confident)|unsure|uncertain|unclear|hopefully|best[- ]effort)\b/,
    /\b(could ?n[o']t|can ?not|can't|unable to|not able to|did ?n[o']t|ha(ve|s) ?n[o']t( been)?|not) (fully |yet |be )?(verif|confirm|reproduc|validate this|test(ed)?\b|run (the |any )?(tests|suite|build|scan)|determine|see the)/,
    /\b(untested|unverified|low confidence|partial(ly)? (fix|mitigat|address)|stop-?gap|temporary (fix|workaround))/,
    /\b(may|might) (not (be |fully |completely )?(enough|sufficient|complete|cover|fix|resolve|address|work|catch|prevent|handle)|still|break|need)\b/,
    /\b(may|might|could|probably|likely|possibly|appears to|seems to)( be| is)? an? false positive/,
    /\b(I|we) (assume|assumed|guess|believe|think)\b|\bassuming\b/,
    /\b(please|you should|be sure to) (double[- ]check|verify|confirm|adjust|review (this )?carefully)\b/,
    /\b(needs?|requires?) (further|manual|additional|more|human) (review|testing|verification|investigation|work)\b/,
    /\bdoes ?n[o']t (fully |completely )?(address|fix|cover|resolve)\b/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "i",
);

/** The sentences of a description in which its writer voices doubt. */
export function doubtsIn(description: string): string[] {
  const sentences = description
    .replace(/```[\s\S]*?```|<!--[\s\S]*?-->/g, "")
    .replaceAll("’", "'")
    .split(/\n\s*\n|\n\s*(?:[-*]|\d+\.)\s+|(?<=[.!?])\s+(?=[A-Z])/)
    .map((sentence) => sentence.replace(/\s+/g, " ").trim());
  return [...new Set(sentences.filter((sentence) => DOUBT.test(sentence)))];
}
