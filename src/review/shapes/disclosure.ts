// Weaknesses in which the value is the program's own, a secret or an error, and the sink is whatever writes it out.
import { followLine } from "../../git/follow-line.ts";
import type { Fix } from "../../model/fix.ts";
import { all, callAt, covers, fieldOf, holds, partsOf, routinesAround, type Span } from "../../syntax/outline.ts";
import { kindOf, type SyntaxNode } from "../../syntax/parse.ts";
import type { Source } from "../../syntax/source.ts";
import type { CodeChange } from "../code-changes.ts";
import type { AlertFlow } from "../flow/alert-flow.ts";
import { isAddedBy } from "../flow/on-head.ts";
import { PART_OF_VALUE } from "../flow/vocabulary.ts";

interface Disclosure {
  name: string;
  /** The expressions that hold it, going by their names. */
  held: RegExp;
  /** The calls to which it may be handed. */
  allowed?: RegExp;
}

const DISCLOSURES: Record<string, Disclosure> = {
  "clear-text-logging": {
    name: "The secret",
    held: /pass(w|phrase|code|\b)|pwd|secret|token|key|credential|authoriz|cookie|ssn|card|\benv(iron)?$/i,
  },
  "exception-exposure": {
    name: "The error's detail",
    held: /stack|traceback|format_exc|exc_info|^(e|ex|exc|err|error|exception)$/i,
    allowed: /(^|\.)_?(console|log|logger|logging)\.\w+$|^print$|\.print_exc$/i,
  },
};

const FORMATTER = /^(JSON|json|Object|String|util|fmt)$/;

/** Says so when nothing that the fix leaves in the sink's place reads the value. Masking it does read it. */
export function disclosureRemoval(fix: Fix, flow: AlertFlow, changes: CodeChange[]): string | undefined {
  const { alert, weakness, base, head } = flow;
  const disclosure = DISCLOSURES[weakness?.id ?? ""];
  const source = base.source(alert.file);
  if (!disclosure || !source) return undefined;
  const before = readsIn(source, (span) => covers(span, alert.line), disclosure);
  const followed = followLine(fix, alert);
  const sinkFile = followed && head.source(followed.file);
  const after = [
    ...(sinkFile ? readsIn(sinkFile, (span) => covers(span, followed.line), disclosure) : []),
    ...changes.flatMap((change) =>
      change.file.head ? readsIn(change.file.head, (span) => isAddedBy(change, span), disclosure) : [],
    ),
  ];
  const isHeld = (read: string): boolean => disclosure.held.test(read);
  const isField = (read: string): boolean =>
    !before.includes(read) && before.some((whole) => read.startsWith(`${whole}.`) || read.startsWith(`${whole}[`));
  // Where no name tells which value held it, only fields picked from those values are known to be something else.
  const isGone = before.length > 0 && !after.some(isHeld) && (before.some(isHeld) || after.every(isField));
  return isGone ? `${disclosure.name} is no longer written out.` : undefined;
}

/** The variables and fields that the chosen statements hand on, and those from which such a variable was made. */
function readsIn(source: Source, isChosen: (span: Span) => boolean, { held, allowed }: Disclosure): string[] {
  const reads = new Set<string>();
  const visit = (node: SyntaxNode | null | undefined, statement: Span): void => {
    if (!node) return;
    const [kind, text, call] = [kindOf(node), node.text(), callAt(node)];
    const visitAll = (nodes: (SyntaxNode | null)[]): void => nodes.forEach((part) => visit(part, statement));
    if (call) {
      if (held.test(call.name)) reads.add(call.name);
      if (call.callee !== "len") visitAll([call.receiver, ...call.arguments]);
    } else if (PART_OF_VALUE.test(kind)) {
      if (!text.endsWith(".length")) reads.add(text);
    } else if (/^(identifier|shorthand_property_identifier)$/.test(kind)) {
      if (reads.has(text) || FORMATTER.test(text)) return;
      reads.add(text);
      const scopes = routinesAround(source, statement);
      const made = all(source, "bindings").filter(
        (binding) => binding.names.includes(text) && scopes.some((scope) => holds(scope, binding)),
      );
      visitAll(made.map(({ value }) => value));
    } else if (/^(ternary|conditional)_expression$/.test(kind)) {
      visitAll(partsOf(node).toSpliced(kind === "ternary_expression" ? 0 : 1, 1));
    } else if (!/function|lambda|func_literal/.test(kind)) {
      visitAll(/^(pair|keyword_argument)$/.test(kind) ? [fieldOf(node, "value")] : partsOf(node));
    }
  };

  const calls = all(source, "calls").filter(isChosen);
  const exempt = [
    ...calls.filter(({ callee }) => callee === "len" || allowed?.test(callee)),
    ...all(source, "conditions"),
  ];
  const statements = [
    ...calls.map((call) => ({ span: call, values: call.arguments })),
    ...all(source, "returns").map((span) => ({ span, values: partsOf(span.node) })),
    ...all(source, "bindings").map((span) => ({ span, values: [span.value] })),
  ];
  for (const { span, values } of statements) {
    if (isChosen(span) && !exempt.some((outer) => holds(outer, span))) for (const value of values) visit(value, span);
  }
  return [...reads];
}
