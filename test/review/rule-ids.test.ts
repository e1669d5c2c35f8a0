import { expect, test } from "vitest";
import { weaknessAt } from "../../src/oracle/discover/weakness-at.ts";
import { classifyTitle } from "../../src/weaknesses/alert-titles.ts";
import { alertClassOf, WEAKNESSES, weaknessOf } from "../../src/weaknesses/catalogue.ts";
import { classify, cwesOf, idOf, ROWS, rulesIn } from "../../src/weaknesses/classify.ts";

test.each([
  ["WEAK_MESSAGE_DIGEST_MD5", [], "weak-hash"],
  ["javascript.lang.security.audit.detect-non-literal-regexp.detect-non-literal-regexp", [], "redos"],
  ["javasecurity:S2083", [], "path-traversal"],
  ["SCS0002", [], "sql-injection"],
  ["SCS0003", [], "SCS0003"],
  ["BRAKE0014", [], "command-injection"],
  // A rule outranks a CWE that misleads.
  ["go/uncontrolled-allocation-size", [770], "unbounded-allocation"],
  ["js/xpath-injection", [643], "xpath-injection"],
  ["py/http-response-splitting", [79, 113], "header-injection"],
  ["py/paramiko-missing-host-key-validation", [295], "ssh-host-key"],
  ["G708", [94], "template-injection"],
  ["G504", [327], "cwe-327"],
  ["B201", [94], "debug-mode"],
  ["python.django.security.injection.tainted-sql-string.tainted-sql-string", [915], "sql-injection"],
  ["node_insecure_random_generator", [327], "weak-randomness"],
  ["regex_dos", [185], "redos"],
  // A rule that is not listed goes by a CWE with one meaning, and never by its name.
  ["acme/query", [20, 89], "sql-injection"],
  ["acme/path-injection", [], "acme/path-injection"],
  ["acme/limits", [770], "cwe-770"],
  ["acme/merge", [78, 79, 1321], "cwe-78"],
])("the rule %s with the CWEs %j is %s", (rule, cwe, alertClass) => {
  expect(alertClassOf({ rule, cwe })).toBe(alertClass);
});

test("--cwe leads to a weakness by each of its numbers", () => {
  for (const weakness of WEAKNESSES) {
    for (const number of cwesOf(weakness)) expect(weaknessOf({ rule: `CWE-${number}`, cwe: [number] })).toBe(weakness);
  }
  expect(alertClassOf({ rule: "CWE-770", cwe: [770] })).toBe("missing-rate-limit");
});

test.each([
  [94, ".github/workflows/ci.yml", "workflow-injection"],
  [78, "tools/action.yml", "workflow-injection"],
  [94, "app.js", "code-injection"],
  [829, ".github/workflows/ci.yml", "untrusted-checkout"],
  [829, "app.js", "cwe-829"],
])("--cwe %d in %s is %s", (number, file, alertClass) => {
  expect(alertClassOf({ rule: `CWE-${number}`, cwe: [number], file })).toBe(alertClass);
});

test("a rule or a CWE is in one row, and a row has either a weakness or a reason", () => {
  const listed = ROWS.flatMap(([, { codeql, others, cwes = [], byHand = [] }]) => [
    ...rulesIn(codeql),
    ...rulesIn(others),
    ...cwes,
    ...byHand,
  ]);
  expect(listed.filter((entry, index) => listed.indexOf(entry) !== index)).toEqual([]);
  const tried = new Set(ROWS.filter(([, { noOracle }]) => !noOracle).map(([key]) => idOf(key)));
  expect(tried).toEqual(new Set(WEAKNESSES.map(({ id }) => id)));
});

test("entity expansion is the effect only where the alert is about nothing else", () => {
  expect(classify({ rule: "acme/xml", cwe: [776] })).toBe("xxe:expansion");
  expect(classify({ rule: "acme/xml", cwe: [611, 776] })).toBe("xxe");
});

test.each([
  ['Arbitrary file access during archive extraction ("Zip Slip")', "path-traversal:archive"],
  ["Log Injection", "log-injection"],
  ["SQL injection in the login form", "sql-injection"],
  ["Clear-text logging of sen…", "clear-text-logging"],
  ["Uncontrolled data used in…", undefined],
  ["Use of a weak cryptographic key", "key-size"],
  ["XPath query built from user-controlled sources", "xpath-injection"],
])("the title %s is %s", (title, key) => {
  expect(classifyTitle(title)).toBe(key);
});

test.each([
  ["users.findOne({\n  name,\n});", 2, "nosql-injection"],
  ["function save() {\n  users.updateOne({ id }, {\n    name,\n  });\n}", 3, "nosql-injection"],
  ["users.findOne({ id }, () => {\n  ask(`SELECT ${name}`);\n});", 2, "sql-injection"],
  ["db.all(`SELECT ${name}`).find(isFirst);", 1, "sql-injection"],
])("CodeQL's SQL rule in %j, on line %d, is %s", async (code, line, id) => {
  const alert = { rule: "js/sql-injection", cwe: [89, 90, 943], file: "a.js", line };
  expect((await weaknessAt(alert, { read: async () => code }))?.id).toBe(id);
});
