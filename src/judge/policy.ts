import * as z from "zod";
import { WEAKNESSES } from "../weaknesses/catalogue.ts";

export const RepairRate = z.object({ rate: z.number().min(0).max(1), source: z.enum(["published", "ledger"]) });
export type RepairRate = z.infer<typeof RepairRate>;

/** What the judge is told, beside what was observed. */
export const Policy = z.object({
  /** By alert class: how often agents repair it. A class that is not listed has no known rate. */
  repair_rates: z.record(z.string(), RepairRate),
});
export type Policy = z.infer<typeof Policy>;

/** The published repair rates, each giving way to the rate that a team measured for that class. */
export function policyWith(measured: Record<string, number> = {}): Policy {
  const rates = new Map<string, RepairRate>();
  for (const { id, repairRate } of WEAKNESSES) {
    if (repairRate !== null) rates.set(id, { rate: repairRate, source: "published" });
  }
  for (const [id, rate] of Object.entries(measured)) rates.set(id, { rate, source: "ledger" });
  return { repair_rates: Object.fromEntries(rates) };
}
