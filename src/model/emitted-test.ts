import type { Alert } from "./alert.ts";

export interface EmittedTest {
  alert: Alert;
  /** From the repository's root. Null when no test could be written that is seen to fail. */
  test: { file: string; text: string } | null;
  /** What was checked, or why there is no test. */
  note: string;
}
