import type { Language } from "../model/language.ts";
import type { Call } from "../syntax/outline.ts";
import type { SyntaxNode } from "../syntax/parse.ts";
import type { Probing } from "./probing.ts";

export interface WrittenCall extends Call {
  /** The text of an expression, or for a variable that of the value last assigned to it. */
  written: (value: SyntaxNode | null | undefined) => string;
}

/** A dangerous operation, as it is written in source code. */
export type Sink =
  /** `callee` is tested against the called expression's text, without white space or `new`. */
  | { kind: "call"; callee: RegExp; values: (call: WrittenCall) => (SyntaxNode | null | undefined)[] }
  /** `target` is tested against the assigned expression's text. */
  | { kind: "assignment"; target: RegExp };

export interface Weakness {
  /** The `alert_class` of an attempt. */
  id: string;
  title: string;
  cwes: number[];
  /** Scanner rule ids. They outrank CWEs, since one rule often lists the CWEs of several weaknesses. */
  rules: RegExp;
  /** The titles that scanners give these alerts, as they appear in commit subjects. */
  alertTitles: RegExp;
  sinks: Partial<Record<Language, Sink[]>>;
  /** Many sinks have a safe form. This keeps only what is dangerous in the call as it is written. */
  dangerousPart?: (values: SyntaxNode[], call: WrittenCall) => SyntaxNode[];
  /** Paths, URLs, shells and HTML: constraining the input is too easy to get wrong to go without an oracle. */
  subtle: boolean;
  /** The published share of model patches that repair this class, or null when there is no figure. */
  repairRate: number | null;
  /** How the built-in oracle tries it; absent when it has no way. */
  probing?: Probing;
}

/** `undefined` is any language that has no runtime of its own. */
export function probingFor(weakness: Weakness | undefined, language: Language | undefined): Probing | undefined {
  const languages: (Language | undefined)[] = weakness?.probing?.languages ?? [language];
  return languages.includes(language) ? weakness?.probing : undefined;
}

/** A call whose listed arguments, by default the first, are dangerous. */
export function call(callee: RegExp, ...dangerous: number[]): Sink {
  const positions = dangerous.length > 0 ? dangerous : [0];
  return callWith(callee, (written) => positions.map((position) => written.arguments[position]));
}

/** A call whose dangerous values are not told by their position alone. */
export function callWith(callee: RegExp, values: Extract<Sink, { kind: "call" }>["values"]): Sink {
  return { kind: "call", callee, values };
}

export function assignment(target: RegExp): Sink {
  return { kind: "assignment", target };
}
