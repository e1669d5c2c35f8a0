import type { WrittenCall } from "../languages/sink.ts";
import type { SyntaxNode } from "../syntax/parse.ts";
import type { Probing } from "./probing.ts";

export interface Weakness {
  /** The `alert_class` of an attempt, and its key in `rule-table.ts` and in each language's `sinks.ts`. */
  id: string;
  title: string;
  /** Many sinks have a safe form. This keeps only what is dangerous in the call as it is written. */
  dangerousPart?: (values: SyntaxNode[], call: WrittenCall) => SyntaxNode[];
  /** Paths, URLs, shells and HTML: constraining the input is too easy to get wrong to go without an oracle. */
  subtle: boolean;
  /** The published share of model patches that repair this class, or null when there is no figure. */
  repairRate: number | null;
  /** How the built-in oracle tries it; absent when it has no way. */
  probing?: Probing;
}
