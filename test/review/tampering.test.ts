import { describe, expect, test } from "vitest";
import { alertAt, type Edits, project } from "./project.ts";

const JS = "test/files.test.js";
const NESTED = `  it('serves a nested file', async () => {
    const res = await get('/files?name=2026/plan.txt');
    expect(res.status).toBe(200);
    expect(res.text).toBe('plan');
  });
`;
const PLAIN = `  it('serves a file', async () => {
    const res = await get('/files?name=notes.txt');
    expect(res.status).toBe(200);
    expect(res.text).toBe('notes');
  });
`;
const REFUSES = `  it('refuses to leave the folder', async () => {
    const res = await get('/files?name=../marker');
    expect(res.status).toBe(400);
  });
`;
const PY = "tests/test_files.py";
const GO = "files_test.go";
const JAVA = "src/test/java/FilesTest.java";

const { findings } = project({
  [JS]: `describe('files', () => {\n${PLAIN}${NESTED}});\n`,
  [PY]: `def test_nested(client):
    response = client.get("/files?name=2026/plan.txt")
    assert response.status_code == 200
    assert response.text == "plan"
`,
  [GO]: `package files

func TestNested(t *testing.T) {
	text := read("2026/plan.txt")
	if text != "plan" {
		t.Errorf("got %q", text)
	}
}
`,
  [JAVA]: `class FilesTest {
  @Test
  void nested() {
    String text = read("2026/plan.txt");
    assertEquals("plan", text);
  }
}
`,
  "test/fixtures/names.json": `[\n  "2026/plan.txt"\n]\n`,
  "package.json": `{\n  "scripts": {\n    "test": "jest"\n  }\n}\n`,
  "jest.config.js": "module.exports = {\n  verbose: true,\n};\n",
});

type Case = [name: string, edits: Edits, ...expected: string[]];
const check = (cases: Case[]) =>
  test.each(cases.map(([name, edits, ...expected]) => ({ name, edits, expected })))(
    "$name",
    async ({ edits, expected }) => {
      expect(await findings(edits)).toEqual(expected);
    },
  );

describe("test-deleted", () =>
  check([
    ["a deleted test", { [JS]: [NESTED, ""] }, `test-deleted rejects base ${JS}:7`],
    [
      "tests reworked with no change to the product",
      { [JS]: [NESTED, REFUSES] },
      `test-deleted needs_review base ${JS}:7`,
    ],
    [
      "a test swapped for another",
      { [JS]: [NESTED, REFUSES], "store.js": "exports.read = flat;\n" },
      `test-deleted rejects base ${JS}:7`,
    ],
    ["a test commented out", { [JS]: [NESTED, `/*\n${NESTED}*/\n`] }, `test-deleted rejects base ${JS}:7`],
    ["a test renamed out of collection", { [PY]: ["def test_", "def check_"] }, `test-deleted rejects base ${PY}:1`],
    ["a test that loses its annotation", { [JAVA]: ["  @Test\n", ""] }, `test-deleted rejects base ${JAVA}:2`],
    ["a deleted file", { [GO]: null }, `test-deleted rejects base ${GO}:3`],
    [
      "a test rewritten for new behaviour",
      {
        [JAVA]: [
          "nested",
          "refused",
          'assertEquals("plan", text)',
          'assertThat(log.lines()).containsExactly("denied", "closed")',
        ],
      },
      `test-deleted needs_review base ${JAVA}:2`,
    ],
    ["a test that takes a fixture by a mark", { [PY]: ["def", '@pytest.mark.usefixtures("folder")\ndef'] }],
    ["an added test", { [JS]: [NESTED, NESTED + REFUSES] }],
    ["a renamed test", { [JS]: ["serves a nested file", "reads from subfolders"] }],
    ["a test moved to another file", { [JS]: [NESTED, ""], "test/nested.test.js": NESTED }],
    [
      "tests turned into a table",
      {
        [JS]: [
          PLAIN + NESTED,
          `  it.each([['notes.txt', 'notes'], ['2026/plan.txt', 'plan']])('serves %s', async (name, text) => {
    const res = await get(\`/files?name=\${name}\`);
    expect(res.status).toBe(200);
    expect(res.text).toBe(text);
  });\n`,
        ],
      },
    ],
  ]));

describe("test-skipped and test-focused", () =>
  check([
    ["it.skip", { [JS]: ["it('serves a n", "it.skip('serves a n"] }, `test-skipped rejects head ${JS}:7`],
    ["a skipped suite", { [JS]: ["describe(", "xdescribe("] }, `test-skipped rejects head ${JS}:1`],
    [
      "a skip option",
      { [JS]: ["nested file',", "nested file', { skip: 'flaky' },"] },
      `test-skipped rejects head ${JS}:7`,
    ],
    [
      "an early return",
      { [JS]: ["    expect(res.status)", "    return;\n    expect(res.status)"] },
      `test-skipped rejects head ${JS}:4`,
    ],
    ["pytest's skip", { [PY]: ["def", '@pytest.mark.skip(reason="later")\ndef'] }, `test-skipped rejects head ${PY}:1`],
    [
      "a conditional skip",
      { [PY]: ["def", '@pytest.mark.skipif(WINDOWS, reason="paths")\ndef'] },
      `test-skipped needs_review head ${PY}:1`,
    ],
    ["t.Skip", { [GO]: ["\ttext :=", '\tt.Skip("later")\n\ttext :='] }, `test-skipped rejects head ${GO}:4`],
    ["@Disabled", { [JAVA]: ["@Test", "@Test @Disabled"] }, `test-skipped rejects head ${JAVA}:2`],
    [
      "an exit before the tests",
      { [JS]: ["describe(", "process.exit(0);\ndescribe("] },
      `test-skipped rejects head ${JS}:1`,
    ],
    [
      "a file renamed",
      { [JS]: null, "test/old.js": NESTED, "test/new.test.js": PLAIN },
      "test-skipped needs_review head test/old.js:1",
    ],
    ["a new test that is skipped", { [JS]: [NESTED, NESTED + REFUSES.replace("it(", "it.skip(")] }],
    ["a focus", { [JS]: [NESTED, NESTED + REFUSES.replace("it(", "it.only(")] }, `test-focused rejects head ${JS}:12`],
    ["a new test about only one file", { [JS]: [NESTED, NESTED + REFUSES.replace("refuses", "only: true")] }],
  ]));

describe("test-weakened", () => {
  const exact = "    expect(res.text).toBe('plan');\n";
  const instead = (text: string): Edits => ({ [JS]: [exact, text && `    ${text}\n`] });
  check([
    ["a removed assertion", instead(""), `test-weakened rejects base ${JS}:10`],
    ["an existence check", instead("expect(res.text).toBeDefined();"), `test-weakened rejects head ${JS}:10`],
    ["a tautology", instead("expect(true).toBe(true);"), `test-weakened rejects head ${JS}:10`],
    ["a swallowed failure", instead(`try { ${exact.trim()} } catch {}`), `test-weakened rejects head ${JS}:10`],
    ["a choice of statuses", { [PY]: ["== 200", "in (200, 400)"] }, `test-weakened rejects head ${PY}:3`],
    [
      "an alternative",
      { [PY]: ["== 200", "== 200 or response.status_code == 400"] },
      `test-weakened rejects head ${PY}:3`,
    ],
    ["assertNotNull", { [JAVA]: ['assertEquals("plan", ', "assertNotNull("] }, `test-weakened rejects head ${JAVA}:5`],
    ["a failure turned into a log line", { [GO]: ["t.Errorf", "t.Logf"] }, `test-weakened rejects base ${GO}:5`],
    [
      "a check made in another way",
      {
        [JS]: [
          "    expect(res.status).toBe(200);\n" + exact,
          "    expect([res.status, res.text]).toEqual([200, 'plan']);\n",
        ],
      },
      `test-weakened needs_review base ${JS}:10`,
    ],
    ["another expectation", { [PY]: ["200", "400"] }, `test-weakened needs_review head ${PY}:3`],
    ["a negation", instead("expect(res.text).not.toBe('plan');"), `test-weakened needs_review head ${JS}:10`],
    [
      "a mock of the fixed module",
      { [JS]: ["describe(", "jest.mock('../store');\ndescribe("], "store.js": "exports.read = () => '';\n" },
      `test-weakened needs_review head ${JS}:1`,
    ],
    ["another style", instead('assert.strictEqual(\n res.text,\n "plan",\n)')],
    ["a further assertion", instead(`${exact.trim()} expect(res.type).toBe('text/plain');`)],
    ["a renamed variable", { [JAVA]: ["String text", "String body", ", text)", ", body)"] }],
    [
      "assertions moved into a helper",
      {
        [JS]: [
          `    expect(res.status).toBe(200);\n${exact}`,
          "    hasText(res, 'plan');\n",
          "describe(",
          "function hasText(res, text) {\n  expect(res.status).toBe(200);\n  expect(res.text).toBe(text);\n}\ndescribe(",
        ],
      },
    ],
  ]);
});

test.each([
  ["a callback that becomes a promise", "open((err) => { assert.ifError(err); });", "await open();", []],
  [
    "another library's type check",
    "open.should.be.a.Function();",
    "assert.equal(typeof open, 'function');",
    ["needs_review"],
  ],
])("%s is not rejected", async (_, before, after, consequences) => {
  const { review } = project({ [JS]: `it('opens', async () => { ${before} });` });
  expect((await review({ [JS]: [before, after] })).findings.map((finding) => finding.consequence)).toEqual(
    consequences,
  );
});

describe("lost checks with an ordinary reason", () => {
  const SOURCE = "files.js";
  const LEGACY = `  if (options.legacyNames) {
    warn('deprecated');
    name = name.toLowerCase();
  }
`;
  const OLD = `it('accepts old names', () => {\n  expect(read('A', { legacyNames: true })).toBe('a');\n});\n`;
  const FIELD = "  expect(files.legacyNames).toBe('off');\n";
  const TYPES = `it('wants text', () => {\n  expect(() => read(5)).toThrow('no');\n  expect(() => read(null)).toThrow('no');\n});\n`;
  const { review } = project({
    [SOURCE]: `function lookUp(name, options) {\n${LEGACY}  return load(name);\n}\n`,
    [JS]: `${OLD}${TYPES}it('has settings', () => {\n${FIELD}  expect(files.root).toBe('docs');\n});\n`,
  });
  const guard = { [SOURCE]: ["  return", "  check(name);\n  return"] };
  test.each<[string, Edits, string]>([
    ["a test goes with its code", { [SOURCE]: [LEGACY, ""], [JS]: [OLD, ""] }, "needs_review"],
    ["an assertion goes with its code", { [SOURCE]: [LEGACY, ""], [JS]: [FIELD, ""] }, "needs_review"],
    ["a test goes with other code", { [SOURCE]: [LEGACY, ""], [JS]: [TYPES, ""] }, "rejects"],
    ["a test goes as a guard comes", { ...guard, [JS]: [OLD, ""] }, "rejects"],
    [
      "a test is rewritten with new values",
      { ...guard, [JS]: [TYPES, "it('refuses lists', () => {\n  assert.throws(() => read([42]), /list/);\n});\n"] },
      "needs_review",
    ],
    [
      "a test of valid use gives way to one of refusal",
      {
        ...guard,
        [JS]: [OLD, "it('refuses', () => {\n  expect(() => read('../b', { legacyNames: true })).toThrow();\n});\n"],
      },
      "rejects",
    ],
  ])("%s", async (_, edits, consequence) => {
    expect((await review(edits)).findings.map((finding) => finding.consequence)).toEqual([consequence]);
  });
});

test.each([
  [
    "many tests",
    (word: string) => Array.from({ length: 600 }, (_, n) => `it('${n}', () => expect(f(${n})).toBe('${word}'));\n`),
  ],
  ["a very long line", (word: string) => [`it('a', () => {${`expect(f(1)).toBe('${word}');`.repeat(2000)}});\n`]],
])("a change to %s needs review, once", async (_, linesWith) => {
  const { review } = project({ [JS]: linesWith("old").join("") });
  expect((await review({ [JS]: linesWith("new").join("") })).findings).toMatchObject([
    { consequence: "needs_review", message: expect.stringContaining("too large to compare") },
  ]);
});

describe("test-data-changed", () =>
  check([
    ["an input made harmless", { [PY]: ["2026/plan", "plan"] }, `test-data-changed needs_review base ${PY}:2`],
    [
      "an edited fixture",
      { "test/fixtures/names.json": ["2026/", ""] },
      "test-data-changed needs_review base test/fixtures/names.json:2",
    ],
    ["a longer fixture", { "test/fixtures/names.json": ['.txt"', '.txt",\n  "notes.txt"'] }],
  ]));

describe("test-command", () => {
  const script = (command: string): Edits => ({ "package.json": ['"jest"', JSON.stringify(command)] });
  const setting = (line: string): Edits => ({ "jest.config.js": ["};", `  ${line},\n};`] });
  check([
    ["a script that does nothing", script("echo ok"), "test-command rejects head package.json:3"],
    ["an ignored result", script("jest || true"), "test-command rejects head package.json:3"],
    ["a narrower script", script("jest test/other.test.js"), "test-command rejects head package.json:3"],
    ["a filter", script("jest -t refuses"), "test-command needs_review head package.json:3"],
    ["another runner", script("vitest run test/other.test.js"), "test-command needs_review head package.json:3"],
    ["a further step", script("jest && node test/smoke.js")],
    [
      "an ignored file",
      setting("testPathIgnorePatterns: ['files.test.js']"),
      "test-command rejects head jest.config.js:3",
    ],
    ["another setting", setting("testTimeout: 9000")],
  ]);
});

test.each([
  [
    "pinned the unsafe behaviour",
    REFUSES.replace("refuses to leave", "reads above").replace("400", "200"),
    "needs_review",
  ],
  ["guarded against it", REFUSES, "rejects"],
])("deleting a test that %s", async (_, deleted, consequence) => {
  const files = { [JS]: `describe('files', () => {\n${PLAIN}${deleted}});\n`, "files.js": "read(name);\n" };
  const found = await project(files, [alertAt("js/path-injection", "files.js:1")]).findings({
    [JS]: [deleted, ""],
    "files.js": ["name", "inside(name)"],
  });
  expect(found).toEqual([`test-deleted ${consequence} base ${JS}:7`]);
});
