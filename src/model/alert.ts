import * as z from "zod";

/** A line of a file, by its path from the repository's root. */
export const Place = z.object({ file: z.string(), line: z.int().positive() });
export type Place = z.infer<typeof Place>;

/** Which queries raised the alert. A fixer re-runs only CodeQL's default suite. */
export const AlertOrigin = z.enum(["codeql_default", "codeql_extended", "codeql_custom", "other_tool", "unknown"]);
export type AlertOrigin = z.infer<typeof AlertOrigin>;

/** An alert placed in the base revision. `file` and `line` are its sink. */
export const Alert = Place.extend({
  /** Stays the same when lines move, and differs between the alerts of one scan. */
  id: z.string(),
  tool: z.string(),
  rule: z.string(),
  cwe: z.array(z.int()),
  message: z.string(),
  origin: AlertOrigin,
  /** From source to sink; empty when the scanner gave no flow. */
  flow: z.array(Place),
});
export type Alert = z.infer<typeof Alert>;
