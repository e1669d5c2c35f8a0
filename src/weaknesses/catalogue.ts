import { authorization } from "./authorization.ts";
import { biasedRandomness } from "./biased-randomness.ts";
import { certificateValidation } from "./certificate-validation.ts";
import { cipherSetup } from "./cipher-setup.ts";
import { classify, idOf, type Reported } from "./classify.ts";
import { clearTextLogging } from "./clear-text-logging.ts";
import { clearTextStorage } from "./clear-text-storage.ts";
import { codeInjection } from "./code-injection.ts";
import { commandInjection } from "./command-injection.ts";
import { constantState } from "./constant-state.ts";
import { cookieAttributes } from "./cookie-attributes.ts";
import { cors } from "./cors.ts";
import { csrf } from "./csrf.ts";
import { debugMode } from "./debug-mode.ts";
import { domXss } from "./dom-xss.ts";
import { dynamicDispatch } from "./dynamic-dispatch.ts";
import { exceptionExposure } from "./exception-exposure.ts";
import { exposedActuators } from "./exposed-actuators.ts";
import { exposedFiles } from "./exposed-files.ts";
import { formatString } from "./format-string.ts";
import { hardCodedCredential } from "./hard-coded-credential.ts";
import { headerInjection } from "./header-injection.ts";
import { hostHeaderMail } from "./host-header-mail.ts";
import { incompleteSanitization } from "./incomplete-sanitization.ts";
import { incompleteUrlCheck } from "./incomplete-url-check.ts";
import { insecureDownload } from "./insecure-download.ts";
import { integerOverflow } from "./integer-overflow.ts";
import { keySize } from "./key-size.ts";
import { ldapInjection } from "./ldap-injection.ts";
import { logInjection } from "./log-injection.ts";
import { messageOrigin } from "./message-origin.ts";
import { missingRateLimit } from "./missing-rate-limit.ts";
import { nosqlInjection } from "./nosql-injection.ts";
import { openAddress } from "./open-address.ts";
import { openRedirect } from "./open-redirect.ts";
import { pathTraversal } from "./path-traversal.ts";
import { patternEscape } from "./pattern-escape.ts";
import { promptInjection } from "./prompt-injection.ts";
import { prototypePollution } from "./prototype-pollution.ts";
import { redos } from "./redos.ts";
import { requestForgery } from "./request-forgery.ts";
import { routeCase } from "./route-case.ts";
import { secretInUrl } from "./secret-in-url.ts";
import { securityHeaders } from "./security-headers.ts";
import { serverCrash } from "./server-crash.ts";
import { sqlInjection } from "./sql-injection.ts";
import { sshHostKey } from "./ssh-host-key.ts";
import { templateInjection } from "./template-injection.ts";
import { templateOptions } from "./template-options.ts";
import { temporaryFile } from "./temporary-file.ts";
import { tlsVersion } from "./tls-version.ts";
import { typeConfusion } from "./type-confusion.ts";
import { unboundedAllocation } from "./unbounded-allocation.ts";
import { unboundedLoop } from "./unbounded-loop.ts";
import { unsafeDeserialization } from "./unsafe-deserialization.ts";
import { untrustedCheckout } from "./untrusted-checkout.ts";
import { unverifiedJwt } from "./unverified-jwt.ts";
import { weakHash } from "./weak-hash.ts";
import { weakRandomness } from "./weak-randomness.ts";
import { wideRange } from "./wide-range.ts";
import { windowSetting } from "./window-setting.ts";
import { workflowInjection } from "./workflow-injection.ts";
import { workflowPermissions } from "./workflow-permissions.ts";
import { xpathInjection } from "./xpath-injection.ts";
import { xss } from "./xss.ts";
import { xxe } from "./xxe.ts";
import type { Weakness } from "./weakness.ts";

/** The weaknesses that have an oracle. `rule-table.ts` says which alerts belong to each. */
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
  clearTextStorage,
  logInjection,
  missingRateLimit,
  certificateValidation,
  unboundedLoop,
  weakHash,
  weakRandomness,
  integerOverflow,
  cookieAttributes,
  cors,
  securityHeaders,
  exposedFiles,
  debugMode,
  openAddress,
  temporaryFile,
  tlsVersion,
  keySize,
  constantState,
  headerInjection,
  formatString,
  xpathInjection,
  ldapInjection,
  dynamicDispatch,
  typeConfusion,
  wideRange,
  unboundedAllocation,
  serverCrash,
  csrf,
  unverifiedJwt,
  secretInUrl,
  hardCodedCredential,
  sshHostKey,
  insecureDownload,
  cipherSetup,
  biasedRandomness,
  patternEscape,
  routeCase,
  exposedActuators,
  templateOptions,
  hostHeaderMail,
  promptInjection,
  windowSetting,
  messageOrigin,
  workflowPermissions,
  workflowInjection,
  untrustedCheckout,
  authorization,
];

export function weaknessOf(alert: Reported): Weakness | undefined {
  const key = classify(alert);
  return key && WEAKNESSES.find(({ id }) => id === idOf(key));
}

/** An alert of no weakness in the catalogue is classed by its first CWE, or else by its rule. */
export function alertClassOf(alert: Reported): string {
  return weaknessOf(alert)?.id ?? (alert.cwe.length > 0 ? `cwe-${alert.cwe[0]}` : alert.rule);
}
