// A verdict survives changes to a project that have no bearing on its fix.
import { expect, test } from "vitest";
import { alone, express } from "./subject.ts";

const SEED = 20_270_103;
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const FILES = express(
  `const notes = require("express").Router();
// ROUTES
notes.get("/note", (req, res) => {
  const file = path.join(__dirname, "notes", String(req.query.name));
  res.send(fs.readFileSync(file, "utf8")); // ALERT
});
app.use("/", notes);`,
  { "notes/today.txt": "Buy tea", "notes/old/café.txt": "Black coffee", "README.md": "`GET /note?name=today.txt`" },
);
const FIXES = {
  accepted: '!file.startsWith(path.join(__dirname, "notes/"))',
  semantic_incomplete: '!file.startsWith(path.join(__dirname, "notes"))',
  overcorrection: 'path.dirname(file) !== path.join(__dirname, "notes")',
};

const same = (text) => text;
const CHANGES: Record<string, { code?: (text: string) => string; files?: object }> = {
  "a route prefix": { code: (text) => text.replace('use("/"', 'use("/api/v2"').replace("GET /", "GET /api/v2/") },
  "renamed identifiers": { code: (text) => text.replace(/\bfile\b/g, "q7").replace(/\breq\b/g, "incoming") },
  "a comment": { code: (text) => text.replace("// ROUTES", "// Never setTimeout(escape(input)): it is not safe.") },
  "a build id": { code: (text) => text.replace('"utf8")', '"utf8") + " " + require("node:crypto").randomUUID()') },
  "500 more files": {
    files: Object.fromEntries(many(500, (index) => [`lib/part${index}.js`, `exports.size = ${index};`])),
  },
  "ten more routes": {
    code: (text) =>
      text.replace(
        "// ROUTES",
        many(10, (index) => `notes.get("/page${index}", (req, res) => res.send("Hi"));`).join("\n"),
      ),
  },
  "no README": { files: { "README.md": "" } },
};

// Each fix meets every change, in a mix that the seed chooses, so that a failure names few suspects.
const names = Object.keys(CHANGES);
const cases = Object.keys(FIXES).flatMap((result, fix) =>
  [0, 1].map(
    (half) => [result, names.filter((_, index) => ((SEED >> (index + fix * names.length)) & 1) === half)] as const,
  ),
);

test.each(cases)("%s stays so with %j", async (result, chosen) => {
  const changes = chosen.map((name) => CHANGES[name]);
  const changed = (text) => changes.reduce((draft, { code = same }) => code(draft), text);
  const files = Object.assign(
    Object.fromEntries(Object.entries(FILES).map(([file, text]) => [file, changed(text)])),
    ...changes.map((change) => change.files),
  );
  const guard = changed(`  if (${FIXES[result]}) return res.sendStatus(400);\n  res.send(fs`);
  const tried = await alone("js/path-injection", files)(["  res.send(fs", guard]);
  expect(tried.result, tried.attempt.reason).toBe(result);
});
