import { describe, expect, test } from "vitest";
import { auditMemory, verify, withLedger } from "../../src/index.ts";
import { importAttempts } from "../../src/ledger/import/attempts.ts";
import { fixtrial } from "../support/cli.ts";
import { fileWith } from "../support/example.ts";
import { makeRepository } from "../support/repository.ts";
import { factAbout, factsFile, HANDLERS, memory, node, python, shop } from "./shop.ts";

const read = async ({ options }, ...lines: string[]) =>
  (await auditMemory({ ...options, file: factsFile(...lines), oracle: false })).facts;

describe.each([node, python])("five handlers in $name", (language) => {
  const repository = shop(language);
  const file = factsFile(factAbout(language));
  const partial = repository.commit(repository.fixOf());
  const whole = repository.commit(repository.fixOf(HANDLERS));
  const flawed = repository.commit(repository.fixOf(HANDLERS, false));
  const gone = repository.commit({ [language.helperFile]: null, ...repository.handlers(HANDLERS) }, "Drop the helper");
  const audit = async (rev: string, oracle = true) =>
    (await auditMemory({ ...repository.options, file, rev, oracle })).facts[0];

  test("a helper merged into one is partial, with the other four named, though its citations stand", async () => {
    const others = HANDLERS.slice(1)
      .sort()
      .map((name) => ({ file: language.fileOf(name), line: language.sinkLine, guard: null }));
    expect(await audit(partial, false)).toMatchObject({
      status: "partial",
      exceptions: others,
      citations: [{ status: "stands" }, { status: "stands" }],
      self_supported: true,
      support: [{ commit: partial }],
      expiry: { period_days: 90, renewed_by_use: false },
    });
  });

  test("it holds once all five use the helper", async () => {
    expect(await audit(whole)).toMatchObject({
      status: "holds",
      exceptions: [],
      oracle: { result: "held" },
      self_supported: false,
      expiry: { renewed_by_use: true },
    });
  });

  test("it is refuted when the helper has a bypass", async () => {
    expect(await audit(flawed)).toMatchObject({
      status: "refuted",
      reason: expect.stringMatching(/bypass.*\.\.\/data/),
    });
  });

  test("it is stale when the helper is gone", async () => {
    expect(await audit(gone)).toMatchObject({ status: "stale", reason: expect.stringContaining("Drop the helper") });
  });
});

test("the command prints every fact in file order", async () => {
  const repository = shop();
  repository.commit(repository.fixOf());
  const file = factsFile(memory("Tests use node:test"), factAbout(), memory("Take care with untrusted paths"));
  const run = (...more: string[]) =>
    fixtrial(["memory", "audit", file, "--repo", repository.dir, "--rev", "main", "--no-oracle", ...more]);

  const { code, json } = await run("--format", "json", "--expiry-days", "28");
  expect(json().facts).toMatchObject([
    { fact: "Tests use node:test", status: "unverifiable", exceptions: [] },
    { status: "partial", expiry: { period_days: 28 } },
    { status: "unverifiable" },
  ]);
  expect(code).toBe(0);
  const strict = await run("--strict");
  expect(strict.stdout).toContain("src/routes/logos.js:7  input from src/routes/logos.js:5, unguarded");
  expect(strict.stdout).toContain("3 facts: 1 partial, 2 with no claim about code");
  expect(strict.code).toBe(1);
});

describe("citations", () => {
  test("are followed across moved lines and a renamed file", async () => {
    const repository = shop();
    repository.commit(repository.fixOf());
    const moved = `${"// A note.\n".repeat(12)}${node.helperText()}`;
    repository.commit({
      "src/paths.js": null,
      "src/fs.js": moved,
      [node.fileOf("manuals")]: node.handler("safeJoin", "../fs.js"),
    });
    expect(await read(repository, factAbout())).toMatchObject([
      {
        status: "partial",
        citations: [{ status: "moved", now: { file: "src/fs.js", lines: [14, 18] } }, { status: "stands" }],
      },
    ]);
  });

  test("do not stand when no commit shows the helper", async () => {
    const fact = memory("Use safeJoin", [node.fileOf("manuals"), 6, 7]);
    expect(await read(shop(), fact)).toMatchObject([{ status: "stale" }]);
  });

  test("do not stand on lines that have stopped using the helper", async () => {
    const repository = shop();
    repository.commit(repository.fixOf(HANDLERS));
    repository.commit(repository.handlers(["manuals"]));
    expect(await read(repository, factAbout())).toMatchObject([
      { status: "stale", exceptions: [{ file: node.fileOf("manuals") }] },
    ]);
  });
});

describe("a fact that names no helper", () => {
  const prose = "File names from requests are checked to prevent path traversal";

  test("is tied through the helper or the call that it cites, and through nothing else", async () => {
    const repository = shop();
    repository.commit(repository.fixOf());
    const facts = await read(
      repository,
      memory(prose, ["src/paths.js", 2, 6]),
      memory(prose, [node.fileOf("manuals"), 6, 6]),
      memory(prose, [node.fileOf("logos"), 6, 7]),
      memory(prose),
    );
    expect(facts.map(({ status, helpers }) => [status, ...helpers])).toEqual([
      ["partial", "safeJoin"],
      ["partial", "safeJoin"],
      ["unverifiable"],
      ["unverifiable"],
    ]);
  });

  test("is tied through a check that is written in place", async () => {
    const repository = shop();
    const checked = node
      .handler()
      .replace("  res.end", '  if (!file.startsWith(path.resolve("data") + "/")) throw new Error();\n$&');
    repository.commit({ [node.fileOf("manuals")]: checked, [node.fileOf("logos")]: checked });
    const [fact] = await read(repository, memory(prose, [node.fileOf("manuals"), 7, 8]));
    expect([fact.status, fact.followed.length, fact.exceptions.length]).toEqual(["partial", 2, 3]);
  });

  test("is tied through a query that binds its parameters", async () => {
    const queries =
      'app.get("/a", (req) => db.query("SELECT 1 WHERE a = ?", [req.query.a]));\napp.get("/b", (req) => db.query("SELECT " + req.query.b));\n';
    const facts = await read(shop(node, { "db.js": queries }), memory("SQL is always parameterized", ["db.js", 1, 1]));
    expect(facts).toMatchObject([{ status: "partial", exceptions: [{ file: "db.js", line: 2 }] }]);
  });
});

describe("the fix that a fact came from", () => {
  test("refutes it when it was never merged", async () => {
    const repository = shop();
    repository.branch("autofix", repository.fixOf());
    expect(await read(repository, factAbout())).toMatchObject([
      { status: "refuted", reason: expect.stringContaining("not merged") },
    ]);
  });

  test("refutes it when it was rejected, until the helper is rewritten", async () => {
    const repository = shop();
    const head = repository.commit(repository.fixOf(["manuals"], false));
    const alert = { alert: [`${node.fileOf("manuals")}:7`], cwe: [22] };
    const { attempts } = await verify({ ...repository.options, ...alert, base: repository.base, head });
    expect(attempts[0].convention).toMatchObject({ sound: false, recommendation: "do_not_learn" });
    expect(await read(repository, factAbout())).toMatchObject([
      { status: "refuted", reason: expect.stringContaining("was rejected") },
    ]);
    repository.commit(repository.fixOf());
    expect(await read(repository, factAbout())).toMatchObject([{ status: "partial" }]);
  });

  test("refutes it when an imported attempt says that it escaped", async () => {
    const repository = shop();
    const outcome = {
      generated: true,
      applied_cleanly: true,
      build_passed: true,
      tests_passed: true,
      security_oracle_passed: true,
    };
    const attempt = {
      attempt_id: "a1",
      alert_class: "path-traversal",
      outcome,
      failure_class: null,
      escaped_to_default_branch: true,
    };
    const rows = fileWith(
      JSON.stringify({ ...attempt, head_revision: repository.commit(repository.fixOf()) }),
      "attempts.jsonl",
    );
    await withLedger(`${repository.stateDir}/ledger.db`, (ledger) => importAttempts(ledger, rows));
    expect(await read(repository, factAbout())).toMatchObject([
      { status: "refuted", reason: expect.stringContaining("escaped") },
    ]);
  });
});

test("a helper that only checks is followed as a condition, a statement or middleware, and is in doubt behind another call", async () => {
  const app = `const inside = (name) => !name.includes("..");
function load(name) { return inside(name) ? 1 : null; }
app.get("/a", (req) => { if (!inside(req.query.a)) return; fs.readFileSync(req.query.a); });
app.get("/b", (req) => {
  inside(req.query.b);
  fs.readFileSync(req.query.b);
});
app.get("/c", inside, (req) => fs.readFileSync(req.query.c));
app.get("/d", (req) => { if (!load(req.query.d)) return; fs.readFileSync(req.query.d); });
app.get("/e", (req) => {
  inside(req.query.other);
  fs.readFileSync(req.query.e);
});
app.get("/f", (req) => fs.readFileSync(\`\${Number(req.query.f)}.txt\`));
`;
  const { dir, stateDir } = makeRepository({ "app.js": app });
  const [fact] = await read({ options: { repo: dir, stateDir } }, memory("User paths are checked by `inside`"));
  const lines = [fact.followed, fact.unclear, fact.exceptions].map((places) => places.map(({ line }) => line));
  expect(lines).toEqual([[3, 6, 8], [9], [12]]);
});

test("in a library, the parameters of its functions are the input", async () => {
  const files = {
    "paths.py": python.helperText(),
    "store.py":
      "from paths import safe_join\ndef a(name):\n    return open(safe_join(ROOT, name))\ndef b(name):\n    return open(os.path.join(ROOT, name))\n",
  };
  const { dir, stateDir } = makeRepository(files);
  const facts = await read({ options: { repo: dir, stateDir } }, memory("Always use safe_join"));
  expect(facts).toMatchObject([{ status: "partial", exceptions: [{ file: "store.py", line: 5 }] }]);
});

test("a fixed address on one branch does not hide a redirect to the input", async () => {
  const view = (name: string, test: string) =>
    `def ${name}():\n    to = request.args.get("to")\n    if not ${test}:\n        to = url_for("home")\n    return redirect(to)\n`;
  const reversed =
    'def c():\n    to = url_for("home")\n    if ok:\n        to = request.args["to"]\n    return redirect(to)\n';
  const { dir, stateDir } = makeRepository({ "app.py": view("a", "is_safe_url(to)") + view("b", "to") + reversed });
  const facts = await read({ options: { repo: dir, stateDir } }, memory("Always use is_safe_url for redirects"));
  expect(facts).toMatchObject([
    { status: "partial", followed: [{ line: 5 }], exceptions: [{ line: 10 }, { line: 15 }] },
  ]);
});
