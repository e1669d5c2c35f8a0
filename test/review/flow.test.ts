import { describe, expect, test } from "vitest";
import { reviewAlert } from "../../src/review/alert.ts";
import { alertAt, type Edits, project } from "./project.ts";
import { ALERT, APP, JOIN, STORE, service, soundFix } from "./service.ts";

describe("fix shape", () => {
  const atEntry = (line: string): Edits => ({ [APP]: ["  res.send(await", `  ${line}\n  res.send(await`] });
  test.each<[string, Edits, string, string | null]>([
    ["a containment check", soundFix(), "sanitizer_inserted", null],
    [
      "a helper",
      {
        [STORE]: [
          "ROOT, name)",
          "ROOT, clean(name))",
          "module.",
          "const clean = (name) => path.basename(name);\nmodule.",
        ],
      },
      "sanitizer_inserted",
      "clean",
    ],
    [
      "a pattern in the handler",
      atEntry("if (!/^\\w+$/.test(name)) return res.sendStatus(400);"),
      "source_constrained",
      null,
    ],
    [
      "a search for bad input",
      atEntry("if (name.includes('..')) return res.sendStatus(400);"),
      "sanitizer_inserted",
      null,
    ],
    ["input that no longer arrives", { [STORE]: ["ROOT, name", "ROOT, 'index.txt'"] }, "sink_removed", null],
    [
      "a replaced operation",
      { [STORE]: ["fs.readFile(file, process.env.FILE_ENCODING)", "CACHE.get(file)"] },
      "sink_removed",
      null,
    ],
    [
      "a renamed operation",
      { [STORE]: ["fs.readFile(", "load(", "const ROOT", "const load = fs.readFile;\nconst ROOT"] },
      "sanitizer_inserted",
      null,
    ],
    [
      "input that takes a detour",
      { [STORE]: [JOIN, "  globalThis.last = name;\n  const file = path.join(ROOT, last);\n"] },
      "sanitizer_inserted",
      null,
    ],
    [
      "input that a callback hands on",
      {
        [STORE]: [
          "return fs.readFile(file,",
          "return check(file, (error, real) => fs.readFile(real,",
          "ENCODING)",
          "ENCODING))",
        ],
      },
      "sanitizer_inserted",
      null,
    ],
    ["a marker", { [STORE]: [JOIN, `${JOIN}  // nosemgrep\n`] }, "suppressed", null],
    ["another route", { [APP]: ["10", "12"] }, "flow_untouched", null],
  ])("%s", async (_, edits, shape, helper) => {
    expect(await reviewAlert(await service.fix(edits), ALERT)).toMatchObject({ shape, helper });
  });
});

test("alerts on adjacent lines each get their own shape and helper", async () => {
  const lines = (a: string, b: string, c: string, d: string) => `app.get('/', (req, res) => {
  const city = ${a};
  db.query('SELECT * FROM m WHERE city = ' + city);
  db.query('SELECT * FROM m WHERE name = ' + ${b});
  db.query('SELECT * FROM m ORDER BY ' + ${c});
  db.query('DELETE FROM m WHERE id = ${d});
});
`;
  const before = lines("req.query.city", "req.query.name", "req.query.sort", "' + req.query.id");
  const after = lines(
    "quoteCity(req.query.city)",
    "quote(req.query.name)",
    "escapeId(req.query.sort)",
    "?', [req.query.id]",
  );
  const fix = await project({ "app.js": before }).fix({ "app.js": after });
  const reviews = await Promise.all(
    [3, 4, 5, 6].map((line) => reviewAlert(fix, alertAt("js/sql-injection", `app.js:${line}`))),
  );
  expect(reviews.map(({ shape, helper }) => `${shape} ${helper}`)).toEqual([
    "sanitizer_inserted quoteCity",
    "sanitizer_inserted quote",
    "sanitizer_inserted escapeId",
    "sink_removed null",
  ]);
  expect(reviews[2]?.shape_reason).toBe("The value passes through escapeId at app.js:5.");
});

/** The lines marked OPEN must be reported as siblings of the line marked ALERT, and no others. */
async function expectSiblings(rule: string, files: Record<string, string>, edits: Edits = { "NOTES.md": "Fixed.\n" }) {
  const marked = (mark: string) =>
    Object.entries(files).flatMap(([file, text]) =>
      text.split("\n").flatMap((line, index) => (line.endsWith(mark) ? { file, line: index + 1 } : [])),
    );
  const [sink] = marked("ALERT");
  const { siblings } = await reviewAlert(await project(files).fix(edits), alertAt(rule, `${sink?.file}:${sink?.line}`));
  expect(siblings).toEqual(marked("OPEN"));
}

const FILES = {
  "app.js": `const { load, safeJoin } = require('./disk');
app.get('/a', (req, res) => res.sendFile(ROOT + req.query.name)); // ALERT
app.get('/b', (req, res) => {
  const { name } = req.params;
  const file = path.join(ROOT, name);
  if (!name || !fs.existsSync(file)) return res.sendStatus(404);
  fs.createReadStream(file).pipe(res); // OPEN
});
app.get('/c', (req, res) => res.send(load(req.body.name)));
app.get('/d', (req, res) => res.sendFile(safeJoin(ROOT, req.query.name)));
app.get('/e', (req, res) => res.sendFile(req.query.name, { root: ROOT }));
app.get('/f', (req, res) => res.sendFile(FILES[req.query.name]));
app.get('/g', (req, res) => res.sendFile(\`\${ROOT}/\${Number(req.query.id)}\`));
app.get('/h', (req, res) => {
  if (!NAMES.includes(req.query.name)) return res.sendStatus(404);
  res.sendFile(ROOT + req.query.name);
});
app.get('/i', (req, res) => res.download(ROOT + req.query.fixed));
`,
  "disk.js": `exports.load = (name) => fs.readFileSync(\`\${ROOT}/\${name}\`); // OPEN
exports.settings = () => fs.readFileSync(process.env.SETTINGS);
exports.safeJoin = (root, name) => {
  const file = path.resolve(root, name);
  if (!file.startsWith(root + path.sep)) throw new Error('outside');
  return file;
};
`,
};

describe("siblings", () => {
  test("JavaScript paths, without those that are guarded or that the fix closes", () =>
    expectSiblings("js/path-injection", FILES, { "app.js": ["req.query.fixed", "path.basename(req.query.fixed)"] }));

  test("none where the fix repairs a helper of a file that it leaves alone", () =>
    expectSiblings(
      "js/path-injection",
      {
        "app.js": `const { locate } = require('./disk');
app.get('/a', (req, res) => res.sendFile(ROOT + req.query.name)); // ALERT
app.get('/b', (req, res) => res.sendFile(locate(req.query.name)));
`,
        "disk.js": "exports.locate = (name) => ROOT + name;\n",
      },
      { "disk.js": ["+ name", "+ path.basename(name)"] },
    ));

  test("TypeScript queries through a class", () =>
    expectSiblings("js/sql-injection", {
      "controller.ts": `import { Members } from './members.js';
class Controller {
  constructor(private members: Members) {}
  @Get() search(@Query('q') q: string, @Query('sort') sort: string) {
    return [this.members.named(q), this.members.sorted(sort), this.members.inCity(q)];
  }
}
`,
      "members.ts": `export class Members {
  named(name: string) {
    return this.db.query(\`SELECT * FROM m WHERE name = '\${name}'\`); // ALERT
  }
  sorted(column: string) {
    let sql = 'SELECT * FROM m';
    if (column) sql += ' ORDER BY ' + column;
    return this.db.query(sql); // OPEN
  }
  inCity(city: string) {
    return this.db.query('SELECT * FROM m WHERE city = $1', [city]);
  }
}
`,
    }));

  test("pages built by a helper", () =>
    expectSiblings("js/reflected-xss", {
      "app.js": `const page = (title) => \`<h1>\${title}</h1>\`;
const text = (value) => value.replace(/[<>&]/g, entity);
app.get('/a', (req, res) => res.send(page(req.query.q))); // ALERT
app.get('/b', (req, res) => res.status(404).send(page(req.params.name))); // OPEN
app.get('/c', (req, res) => res.send(page(text(req.query.q))));
app.get('/d', (req, res) => res.send({ q: req.query.q }));
`,
    }));

  test("Python commands", () =>
    expectSiblings("py/command-line-injection", {
      "app.py": `@app.get("/a")
def a(term: str, count: int):
    os.system("grep " + term)  # ALERT
    subprocess.run(f"head -n {count}", shell=True)

@app.get("/b")
def b():
    host = request.args["host"]
    subprocess.run(["echo", host])
    subprocess.run(f"echo {shlex.quote(host)}", shell=True)
    subprocess.run(f"echo {host}", shell=True)  # OPEN
`,
    }));

  test("Java paths", () =>
    expectSiblings("java/path-injection", {
      "Files.java": `class Reports {
  byte[] a(HttpServletRequest request) {
    return Files.readAllBytes(Path.of(root, request.getParameter("name"))); // ALERT
  }
  Object b(@RequestParam String name, @RequestParam int year) {
    new FileReader(root + year);
    File file = new File(root, name);
    return new FileInputStream(file); // OPEN
  }
}
`,
    }));

  test("Go paths", () =>
    expectSiblings("go/path-injection", {
      "main.go": `package main
func a(w http.ResponseWriter, r *http.Request) {
	os.ReadFile(r.FormValue("name")) // ALERT
}
func b(w http.ResponseWriter, r *http.Request) {
	name := r.URL.Query().Get("name")
	os.Open(filepath.Join(root, filepath.Base(name)))
	remove(root, name)
}
func remove(dir, name string) {
	os.Remove(filepath.Join(dir, name)) // OPEN
}
`,
    }));

  test("a library's public parameters", () =>
    expectSiblings("js/shell-command-constructed-from-input", {
      "index.js": `exports.tag = (name) => exec('git tag ' + name); // ALERT
exports.show = (name) => exec('git show ' + name); // OPEN
exports.run = (command) => exec(command);
`,
    }));

  test("redirects by header", () =>
    expectSiblings("js/server-side-unvalidated-url-redirection", {
      "app.js": `app.get('/a', (req, res) => res.redirect(req.query.next)); // ALERT
app.get('/b', (req, res) => res.writeHead(302, { Location: req.query.next })); // OPEN
app.get('/c', (req, res) => res.status(302).setHeader('location', req.query.next)); // OPEN
app.get('/d', (req, res) => res.writeHead(302, { Location: '/home', 'X-From': req.query.next }));
app.get('/e', (req, res) => res.setHeader('X-From', req.query.next));
app.get('/f', (req, res) => res.set('Location', '/search?q=' + req.query.q));
`,
    }));

  test("patterns of a slow form, without the uses of the alert's own", () =>
    expectSiblings("js/redos", {
      "app.js": String.raw`const TITLE = /^(\w+\s?)*$/; // ALERT
const TAGS = /^([a-z]+,?)+$/;
app.get('/a', (req, res) => res.json(TITLE.test(req.query.q)));
app.get('/b', (req, res) => res.json(TAGS.test(req.query.q))); // OPEN
app.get('/c', (req, res) => res.json(req.query.q.replace(/\s+$/, ''))); // OPEN
app.get('/d', (req, res) => res.json(/^(\d+)+$/.exec(req.query.q))); // OPEN
app.get('/e', (req, res) => res.json(/^[a-z]+(-[a-z]+)*$/.test(req.query.q)));
app.get('/f', (req, res) => res.json(req.query.q.split(/\s+/)));
app.get('/g', (req, res) => res.json(TAGS.test(process.env.TAGS)));
`,
    }));

  test("jobs that keep the default token", () =>
    expectSiblings("actions/missing-workflow-permissions", {
      ".github/workflows/ci.yml": `on: push
jobs:
  a:
    runs-on: linux # ALERT
  b:
    runs-on: linux # OPEN
  c:
    permissions: {}
`,
    }));
});
