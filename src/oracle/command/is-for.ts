import type { OwnOracle } from "../../intake/recipe.ts";
import type { Alert } from "../../model/alert.ts";
import { at } from "../../model/wording.ts";
import { alertClassOf } from "../../weaknesses/catalogue.ts";

export function isFor({ for: wanted }: OwnOracle, alert: Alert): boolean {
  const names = [alertClassOf(alert), alert.rule, alert.file, at(alert), ...alert.cwe.map((cwe) => `cwe-${cwe}`)];
  return wanted === undefined || names.some((name) => name.toLowerCase() === wanted.toLowerCase());
}
