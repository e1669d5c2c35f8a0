import { authorization } from "./authorization.ts";
import { certificateValidation } from "./certificate-validation.ts";
import { clearTextLogging } from "./clear-text-logging.ts";
import { codeInjection } from "./code-injection.ts";
import { commandInjection } from "./command-injection.ts";
import { domXss } from "./dom-xss.ts";
import { exceptionExposure } from "./exception-exposure.ts";
import { incompleteSanitization } from "./incomplete-sanitization.ts";
import { incompleteUrlCheck } from "./incomplete-url-check.ts";
import { integerOverflow } from "./integer-overflow.ts";
import { logInjection } from "./log-injection.ts";
import { missingRateLimit } from "./missing-rate-limit.ts";
import { nosqlInjection } from "./nosql-injection.ts";
import { openRedirect } from "./open-redirect.ts";
import { pathTraversal } from "./path-traversal.ts";
import { prototypePollution } from "./prototype-pollution.ts";
import { redos } from "./redos.ts";
import { requestForgery } from "./request-forgery.ts";
import { sqlInjection } from "./sql-injection.ts";
import { templateInjection } from "./template-injection.ts";
import { unboundedLoop } from "./unbounded-loop.ts";
import { unsafeDeserialization } from "./unsafe-deserialization.ts";
import { weakHash } from "./weak-hash.ts";
import { weakRandomness } from "./weak-randomness.ts";
import { workflowPermissions } from "./workflow-permissions.ts";
import { xss } from "./xss.ts";
import { xxe } from "./xxe.ts";
import type { Weakness } from "./weakness.ts";

/** Where a rule or a CWE fits several weaknesses, the first in this list has it. */
export const WEAKNESSES: readonly Weakness[] = [
  pathTraversal,
  commandInjection,
  sqlInjection,
  nosqlInjection,
  domXss,
  xss,
  requestForgery,
  openRedirect,
  prototypePollution,
  redos,
  templateInjection,
  codeInjection,
  unsafeDeserialization,
  xxe,
  incompleteUrlCheck,
  incompleteSanitization,
  exceptionExposure,
  clearTextLogging,
  logInjection,
  missingRateLimit,
  certificateValidation,
  unboundedLoop,
  weakHash,
  weakRandomness,
  integerOverflow,
  workflowPermissions,
  authorization,
];

export function weaknessOf({ rule, cwe }: { rule: string; cwe: number[] }): Weakness | undefined {
  return (
    WEAKNESSES.find((weakness) => weakness.rules.test(rule)) ??
    WEAKNESSES.find((weakness) => weakness.cwes.some((number) => cwe.includes(number)))
  );
}

/** An alert of no known weakness is classed by its first CWE, or else by its rule. */
export function alertClassOf(alert: { rule: string; cwe: number[] }): string {
  return weaknessOf(alert)?.id ?? (alert.cwe.length > 0 ? `cwe-${alert.cwe[0]}` : alert.rule);
}

/** CodeQL reports injection into a document database under its SQL rule, and only the line tells the two apart. */
export function weaknessAt(alert: { rule: string; cwe: number[] }, line: string): Weakness | undefined {
  const weakness = weaknessOf(alert);
  const isDocumentQuery =
    /\.(find\w*|(update|delete|replace)_?(One|Many)\w*|count_?Documents|aggregate|remove\w*)\(/i.test(line);
  return weakness === sqlInjection && isDocumentQuery && !/\b(select|from|where)\s/i.test(line)
    ? nosqlInjection
    : weakness;
}
