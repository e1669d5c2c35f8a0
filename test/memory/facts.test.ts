import { describe, expect, test } from "vitest";
import { auditMemory } from "../../src/index.ts";
import { helpersIn } from "../../src/memory/facts/names.ts";
import { readFactsFile } from "../../src/memory/facts/read.ts";
import { fileWith } from "../support/example.ts";
import { factAbout, node, shop } from "./shop.ts";

const read = (text: string, name: string) =>
  readFactsFile(fileWith(text, name), ".").map(({ text, citations }) => ({ text, citations }));

test("JSON Lines read alike with a byte order mark, CRLF and blank lines", () => {
  expect(read(`\uFEFF${factAbout()}\r\n\r\n${factAbout()}`, "m")).toEqual(
    read(`${factAbout()}\n${factAbout()}\n`, "m.jsonl"),
  );
});

test.each([
  [`${factAbout()}\n{"fact":`, "m.jsonl:2: the line is not JSON"],
  ['{"subject": "paths"}', "m.jsonl:1: fact is missing"],
  ["{\0}\0", "is not UTF-8 text"],
  ["\n", "is empty"],
])("%j is refused", (text, message) => {
  expect(() => read(text, "m.jsonl")).toThrow(message);
});

test("pasted text has one fact a line, with its citations", () => {
  const text =
    "- Use safeJoin (src/a.js:3-9)\n  for paths\n- Port: example.com:8080\n\nSubject: sql\nFact: Bind values\nCitations: db.py#L4, b.py\n";
  expect(read(text, "m.txt")).toEqual([
    { text: "Use safeJoin (src/a.js:3-9) for paths", citations: [{ file: "src/a.js", lines: [3, 9] }] },
    { text: "Port: example.com:8080", citations: [] },
    {
      text: "Bind values",
      citations: [
        { file: "db.py", lines: [4, 4] },
        { file: "b.py", lines: null },
      ],
    },
  ]);
});

test.each([
  ["Use `safeJoin(root, name)` from `lib/paths.js`, not `oldJoin`", ["safeJoin"]],
  ["Never call `fs.readFile` without safe_join", ["safe_join"]],
  ["Do not use oldJoin; always use `shlex.quote`", ["shlex.quote"]],
  ["Use safeJoin instead\u00a0of oldJoin", ["safeJoin"]],
  ["Use `execFile` instead of `exec`, under UPLOAD_DIR", []],
])("%s names %j", (text, names) => {
  expect(helpersIn(text)).toEqual(names);
});

describe("instruction files", () => {
  const RULE = "- Always use `safeJoin` for user-supplied paths.\n";
  const statuses = async (files, earlier = {}) => {
    const repository = shop(node, earlier);
    repository.commit({ ...repository.fixOf(), ...files });
    const { facts } = await auditMemory({ ...repository.options, oracle: false });
    return Object.fromEntries(facts.map(({ source, status }) => [`${source.file}:${source.line}`, status]));
  };

  test("are each read within their scope, without code blocks and other topics", async () => {
    expect(
      await statuses({
        ".github/copilot-instructions.md": `# Style\n\n- Use tabs.\n\n\`\`\`\n${RULE}\`\`\`\n\n${RULE}`,
        ".github/instructions/a.instructions.md": `---\napplyTo: "src/routes/{manuals,other}.js,lib/**"\n---\n${RULE}`,
        "CLAUDE.md": "In `src/routes/manuals.js`, untrusted paths must go through `safeJoin`.\n",
        "GEMINI.md": "## Security\n- Validate all input.\n- `safeJoin` is a path helper.\n",
        "web/AGENTS.md": RULE,
      }),
    ).toEqual({
      ".github/copilot-instructions.md:9": "partial",
      ".github/instructions/a.instructions.md:4": "holds",
      "CLAUDE.md:1": "holds",
      "GEMINI.md:2": "partial",
      "GEMINI.md:3": "unverifiable",
      "web/AGENTS.md:1": "unverifiable",
    });
  });

  test("get no claim from a function that input merely passes, a test's helper or a library's name", async () => {
    const files = {
      "AGENTS.md":
        "## Security\n- Always call `checkRate`.\n- Use `safeCleanup` in tests.\n- Always use `oldLibrary` for paths.\n",
      "src/rate.js":
        'const checkRate = (key) => fs.readFileSync("rates/" + key);\napp.get("/", (req) => checkRate(req.query.key));\n',
      "src/old.js": null,
      "test/old.js": null,
    };
    const earlier = { "src/old.js": "oldLibrary(name);\n", "test/old.js": "function safeCleanup() {}\n" };
    expect(Object.values(await statuses(files, earlier))).toEqual(["unverifiable", "unverifiable", "unverifiable"]);
  });
});
