import { expect, test } from "vitest";
import { weaknessOf } from "../../src/weaknesses/catalogue.ts";

test.each([
  ["WEAK_MESSAGE_DIGEST_MD5", "weak-hash"],
  ["javascript.lang.security.audit.detect-non-literal-regexp.detect-non-literal-regexp", "redos"],
  ["SCS0002", "sql-injection"],
  ["SCS0018", "path-traversal"],
  ["SCS0003", undefined],
  ["BRAKE0000", "sql-injection"],
  ["BRAKE0002", "xss"],
  ["BRAKE0014", "command-injection"],
  ["BRAKE0007", undefined],
])("the rule %s, with no CWE, is %s", (rule, weakness) => {
  expect(weaknessOf({ rule, cwe: [] })?.id).toBe(weakness);
});
