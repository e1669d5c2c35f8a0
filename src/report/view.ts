import type { TrialRecord } from "../record/record.ts";

export interface ViewOptions {
  /** Where the record is stored, as the reader should type it. */
  recordFile?: string | null;
  colour?: boolean;
  columns?: number;
}

export type View = (record: TrialRecord, options: ViewOptions) => string;
