import type { AlertOrigin } from "../model/alert.ts";
import { familyOf } from "./scan.ts";

export interface RuleFacts {
  id: string;
  tags: string[];
  precision?: string | undefined;
  /** CodeQL's `problem.severity`. */
  severity?: string | undefined;
  /** The query pack, when the log groups its rules by pack. */
  pack?: string | undefined;
}

/** The queries that only CodeQL's security-extended suite runs, from the suite lists in github/codeql. */
const EXTENDED_ONLY = new Set(
  Object.entries({
    "js/": `client-side-request-forgery empty-password-in-configuration-file file-access-to-http file-system-race
      hardcoded-data-interpreted-as-code http-to-file-access indirect-command-line-injection insecure-temporary-file
      log-injection missing-origin-check regex/missing-regexp-anchor remote-property-injection samesite-none-cookie
      session-fixation unsafe-code-construction user-controlled-bypass`,
    "py/": `jinja2/autoescape-false log-injection overly-permissive-file partial-ssrf request-without-cert-validation
      shell-command-constructed-from-input tarslip`,
    "go/": "log-injection",
    "java/": `comparison-with-wider-type cleartext-storage-in-properties concatenated-command-line concatenated-sql-query
      csrf-unprotected-request-type exec-tainted-environment improper-validation-of-array-construction
      improper-validation-of-array-index insecure-basic-auth insecure-smtp-ssl
      local-temp-file-or-directory-information-disclosure log-injection partial-path-traversal
      potentially-dangerous-function potentially-weak-cryptographic-algorithm relative-path-command sensitive-log
      socket-auth-race-condition tainted-arithmetic toctou-race-condition trust-boundary-violation uncontrolled-arithmetic
      unreachable-exit-in-loop unreleased-lock unsafe-cert-trust user-controlled-bypass`,
    "java/android/": `arbitrary-apk-installation backup-enabled cleartext-storage-database cleartext-storage-filesystem
      cleartext-storage-shared-prefs incomplete-provider-permissions insecure-local-key-gen missing-certificate-pinning
      sensitive-communication sensitive-keyboard-cache sensitive-notification sensitive-result-receiver sensitive-text
      unsafe-android-webview-fetch websettings-allow-content-access websettings-file-access websettings-javascript-enabled
      webview-addjavascriptinterface`,
  }).flatMap(([prefix, names]) => names.split(/\s+/).map((name) => dashed(`${prefix}${name}`))),
);

const STANDARD_PACK = /^codeql\/[a-z]+-queries$/;
const PRECISION = /^(medium|(very-)?(low|high))$/;
const STANDARD_ID = /^(actions|cpp|cs|go|java|js|py|rb|rust|swift)\//;

/** A CodeQL suite is a filter over query metadata, so the metadata tells which suite a rule is in. */
export function originOf(tool: string, { id, tags, precision, severity, pack }: RuleFacts): AlertOrigin {
  if (familyOf(tool) !== "codeql") return tool === "" ? "unknown" : "other_tool";
  if (pack === undefined ? !STANDARD_ID.test(id) : !STANDARD_PACK.test(pack)) return "codeql_custom";
  // Complete metadata outranks the list, since queries move between suites.
  if (EXTENDED_ONLY.has(dashed(id)) && !(precision && severity)) return "codeql_extended";
  if (!precision || !PRECISION.test(precision)) return "unknown";
  if (!tags.includes("security") || tags.includes("experimental")) return "codeql_custom";
  const serious = severity !== "recommendation";
  if (precision === "high" || precision === "very-high") return serious ? "codeql_default" : "codeql_extended";
  return precision === "medium" && serious ? "codeql_extended" : "codeql_custom";
}

function dashed(id: string): string {
  return id.replaceAll("/", "-");
}
