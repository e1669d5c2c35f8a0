import type { Place } from "../../model/alert.ts";
import type { Exception } from "./confirm.ts";

/** How a fact, or one clause of it, stands to the code. */
export interface Finding {
  status: "holds" | "partial" | "refuted" | "stale" | "unverifiable";
  reason: string;
  followed: Place[];
  exceptions: Exception[];
  /** Places that reading could not decide. */
  unclear: Place[];
}

export const NO_PLACES = { followed: [], exceptions: [], unclear: [] };

export function unchecked(reason: string): Finding {
  return { status: "unverifiable", reason, ...NO_PLACES };
}
