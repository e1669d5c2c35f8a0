import { InputError } from "../model/errors.ts";
import type { StoredOf } from "./event.ts";
import { repairRates, resumption, rollback } from "./events.ts";
import type { Ledger } from "./ledger.ts";

export type Rollback = StoredOf<typeof rollback>;

/** What people have decided that binds every new trial. */
export interface Standing {
  rates: Record<string, number>;
  /** Until someone resumes. */
  rollback: Rollback | undefined;
}

export async function readStanding(ledger: Ledger): Promise<Standing> {
  const standing: Standing = { rates: {}, rollback: undefined };
  for (const event of await ledger.read(repairRates, rollback, resumption)) {
    if (event.type === "repair_rates") standing.rates = event.body.rates;
    else standing.rollback = event.type === "rollback" ? event : undefined;
  }
  return standing;
}

export function rolledBack({ at, body }: Rollback, consequence: string): InputError {
  return new InputError(
    `${body.by} rolled the canary back on ${at.slice(0, 10)} (${body.reason}), so ${consequence}. It takes fixtrial canary resume to go on.`,
  );
}
