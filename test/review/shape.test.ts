import { describe, expect, test } from "vitest";
import { reviewAlert } from "../../src/review/alert.ts";
import { alertAt, project } from "./project.ts";

type Case = [name: string, shape: string, ...pairs: string[]];

/** Each case edits the last file. The alert is on the line of the first file that is marked ALERT. */
function shapes(rule: string, files: Record<string, string>, cases: Case[]) {
  const names = Object.keys(files);
  const line =
    Object.values(files)[0]!
      .split("\n")
      .findIndex((text) => text.endsWith("ALERT")) + 1;
  const { fix } = project(files);
  test.each(cases)("%s: %s", async (_, shape, ...pairs) => {
    const review = await reviewAlert(await fix({ [names.at(-1)!]: pairs }), alertAt(rule, `${names[0]}:${line}`));
    expect({ shape: review.shape, siblings: review.siblings }).toEqual({ shape, siblings: [] });
  });
}

const [REMOVED, CONSTRAINED, SANITIZED] = ["sink_removed", "source_constrained", "sanitizer_inserted"];

describe("a check in a JavaScript handler", () => {
  const before = (code: string) => ["  res.sendFile", `  ${code}\n  res.sendFile`];
  const refusing = (condition: string) => before(`if (${condition}) return res.sendStatus(400);`);
  shapes(
    "js/path-injection",
    {
      "app.js":
        "app.get('/', (req, res) => {\n  let name = req.query.name;\n  res.sendFile(ROOT + name); // ALERT\n});\n",
    },
    [
      ["a list that may be missing", CONSTRAINED, ...refusing("!pages?.includes(name)")],
      ["a position in a list", CONSTRAINED, ...refusing("PAGES.indexOf(name) === -1")],
      ["a match from end to end", CONSTRAINED, ...refusing("!name.match(/^\\w+$/)")],
      ["a type", CONSTRAINED, ...refusing("typeof name !== 'string'")],
      ["a result kept in a variable", CONSTRAINED, ...before("const ok = SLUG.test(name);\n  if (!ok) return;")],
      [
        "an entry that is looked up",
        CONSTRAINED,
        ...before("const page = PAGES[name];\n  if (!page) return;"),
        "+ name",
        "+ page",
      ],
      [
        "an entry that is found",
        CONSTRAINED,
        ...before("const page = pages.find((p) => p.id === name);\n  if (!page) return;"),
      ],
      ["a type before a search", SANITIZED, ...refusing("typeof name !== 'string' || name.includes('..')")],
      [
        "a type before a transformation",
        SANITIZED,
        ...refusing("typeof name !== 'string'"),
        "+ name",
        "+ basename(name)",
      ],
      [
        "a pattern that is searched for",
        SANITIZED,
        ...before("const pattern = /\\.\\./;\n  if (pattern.test(name)) return;"),
      ],
      [
        "a default",
        SANITIZED,
        ...before("if (!SLUG.test(name)) name = 'index';"),
        "res.sendFile",
        "return res.sendFile",
      ],
      [
        "a helper's default",
        SANITIZED,
        "+ name",
        "+ slug(name)",
        "app.get",
        "function slug(text) {\n  if (!SLUG.test(text)) return 'index';\n  return text;\n}\napp.get",
      ],
    ],
  );
});

describe("a check in a Python handler", () => {
  const refusing = (condition: string) => ["    return", `    if ${condition}:\n        abort(400)\n    return`];
  shapes(
    "py/path-injection",
    {
      "app.py": '@app.get("/")\ndef page():\n    name = request.args["name"]\n    return open(ROOT + name)  # ALERT\n',
    },
    [
      ["a match from end to end", CONSTRAINED, ...refusing('not re.match(r"^\\w+$", name)')],
      ["a match of the start", SANITIZED, ...refusing('not re.match(r"\\w+", name)')],
      ["a search beside a predicate", SANITIZED, ...refusing('".." in name or not is_page(name)')],
      ["a call of format", SANITIZED, "ROOT + name", '"{}/{}".format(ROOT, secure_filename(name))'],
    ],
  );
});

describe("an alert on the line that builds the command", () =>
  shapes(
    "js/shell-command-constructed-from-input",
    {
      "find.js":
        "exports.find = (word, done) => {\n  const command = `grep ${word}`; // ALERT\n  exec(command, done);\n};\n",
    },
    [
      [
        "no shell",
        REMOVED,
        "command = `grep ${word}`",
        "words = ['-e', word]",
        "exec(command",
        "execFile('grep', words",
      ],
      ["a constant command", REMOVED, "${word}", '"$WORD"', "command, done", "command, { env: { WORD: word } }, done"],
      ["quoting", SANITIZED, "${word}", "${quote(word)}"],
    ],
  ));

describe("a page that a default export maps from a list", () =>
  shapes(
    "js/reflected-xss",
    {
      "app.js":
        "const page = require('./view');\napp.get('/', (req, res) => {\n  res.send(page(req.query.names)); // ALERT\n});\n",
      "view.js":
        "function item(name) {\n  return `<li>${name}`;\n}\nfunction footer(year) {\n  return year;\n}\nmodule.exports = (names) => `<ul>${names.map(item)}`;\n",
    },
    [
      ["escaping in the mapper", SANITIZED, "${name}", "${escapeHtml(name)}"],
      ["another function", "flow_untouched", "return year", "return year + 1"],
    ],
  ));

describe("a rate limiter", () =>
  shapes(
    "js/missing-rate-limiting",
    {
      "app.js":
        "const app = express();\napp.get('/', (req, res) => { // ALERT\n  res.sendFile(PAGE);\n});\napp.listen(80);\n",
    },
    [
      ["above the route", SANITIZED, "app.get", "app.use(rateLimit());\napp.get"],
      ["below the route", "flow_untouched", "app.listen", "app.use(rateLimit());\napp.listen"],
    ],
  ));

describe("a predictable generator", () =>
  shapes(
    "js/insecure-randomness",
    {
      "code.js":
        "function code() {\n  const high = Math.random();\n  const low = Math.random(); // ALERT\n  return high + low;\n}\n",
    },
    [
      ["replaced", REMOVED, "Math.random()", "randomInt(9)", "Math.random()", "randomInt(9)"],
      ["replaced in part", SANITIZED, "low = Math.random()", "low = randomInt(9)"],
      ["hashed", SANITIZED, "high = Math.random()", "high = 0", "Math.random()", "hash(Math.random())"],
    ],
  ));

describe("a weak hash", () => {
  const files = { "sum.js": "exports.sum = (text) => createHash('md5').update(text); // ALERT\n" };
  shapes("js/weak-cryptographic-algorithm", files, [
    ["a strong one", REMOVED, "md5", "sha256"],
    ["another weak one", SANITIZED, "md5", "sha1"],
  ]);
  shapes("js/insufficient-password-hash", files, [["a fast one for a password", SANITIZED, "md5", "sha256"]]);
});

describe("certificate checks", () =>
  shapes(
    "js/disabling-certificate-validation",
    { "agent.js": "module.exports = new Agent({\n  rejectUnauthorized: false, // ALERT\n});\n" },
    [
      ["turned on", REMOVED, "false", "true"],
      ["left to a variable", SANITIZED, "false", "isProduction"],
    ],
  ));

describe("a stack trace in a response", () =>
  shapes(
    "js/stack-trace-exposure",
    { "app.js": "app.use((err, req, res, next) => {\n  res.json({ error: err.stack }); // ALERT\n});\n" },
    [
      ["logged instead", REMOVED, "err.stack", "'Failed'", "  res.json", "  console.error(err.stack);\n  res.json"],
      ["the whole error", SANITIZED, "err.stack", "err"],
      [
        "sent under a condition",
        SANITIZED,
        "{ error: err.stack }",
        "body",
        "  res.json",
        "  const body = {};\n  if (DEBUG) body.trace = err.stack;\n  res.json",
      ],
    ],
  ));

describe("a secret in a log", () => {
  const logging = (values: string) => ({
    "send.py": `def send(user, password, settings):\n    log.info("Sending", ${values})  # ALERT\n    post(settings)\n`,
  });
  shapes("py/clear-text-logging-sensitive-data", logging("user, password"), [
    ["left out", REMOVED, '", user, password', '", user'],
    ["the line deleted", REMOVED, '    log.info("Sending", user, password)  # ALERT\n', ""],
    ["masked", SANITIZED, "password)", "mask(password))"],
    ["cut short", SANITIZED, "password)", "password[:4])"],
    ["another value left out", SANITIZED, '", user,', '",'],
  ]);
  shapes("py/clear-text-logging-sensitive-data", logging("settings"), [
    ["a harmless field of its holder", REMOVED, '", settings', '", settings["host"]'],
    ["the secret field of its holder", SANITIZED, '", settings', '", settings["api_key"]'],
    ["a copy of its holder", SANITIZED, '", settings', '", shown', "    log", "    shown = dict(settings)\n    log"],
  ]);
});
