// Each kind of claim, on code that keeps it, on code that breaks it, and where reading must not decide.
import { describe, expect, test } from "vitest";
import { auditMemory } from "../../src/index.ts";
import { drawAudit } from "../../src/memory/audit/view.ts";
import { Screen } from "../../src/report/screen.ts";
import { makeRepository } from "../support/repository.ts";

const instructions = (...passages: string[]) => ({
  "AGENTS.md": `## Security\n\n${passages.map((text) => `- ${text}\n`).join("")}`,
});
const audit = ({ dir, stateDir }, options = {}) => auditMemory({ repo: dir, stateDir, oracle: false, ...options });

/** The status, followed by each place that breaks the fact. */
async function ruling(passage: string, files: Record<string, string>) {
  const { facts } = await audit(makeRepository({ ...instructions(passage), ...files }));
  return [facts[0].status, ...facts[0].exceptions.map(({ file, line }) => `${file}:${line}`)].join(" ");
}

const app = (...lines: string[]) => ({ "app.js": `${lines.join("\n")}\n` });
const route = (body: string) => `app.get("/a", (req, res) => ${body});`;
const handler = (body: string) => `export default function handler(req, res) { ${body} }\n`;
const SIGNED_IN = handler("getSession(req);");
const GUARD = "function signedIn(req, res, next) { return req.who ? next() : res.sendStatus(401); }";
const GATEKEEPER = `import os
class Gatekeeper:
    def allows(self, path):
        return not os.path.isabs(path)
`;
const reader = (check: string) =>
  `import gate\ndef read(name):\n    ${check}\n    return open(os.path.join(ROOT, name))\n`;

const CLAIMS: Record<string, [Record<string, string>, string][]> = {
  "Always use parameterised queries": [
    [app(route('db.query("SELECT a FROM b WHERE c = ?", [req.query.c])')), "holds"],
    [app('const TABLE = "b";', route("db.query(`SELECT a FROM ${TABLE}`)")), "holds"],
    [app(route("prisma.$queryRaw`SELECT a FROM b WHERE c = ${req.query.c}`")), "holds"],
    [{ "a.ts": "const rows = await prisma.$queryRaw<{ a: 1 }[]>`SELECT a FROM b WHERE c = ${c}`;\n" }, "holds"],
    [app(route('db.query("SELECT a FROM b WHERE c = " + req.query.c)')), "partial app.js:1"],
    [app("function columns(table) { return db.query(`SELECT a FROM ${table}`); }"), "unverifiable"],
    [app("function find(c) { return ownDriver(`SELECT a\nFROM b WHERE c = ${c}`); }"), "unverifiable"],
    [{ "a.py": 'def find(c):\n    return own_driver("SELECT a FROM b WHERE c = %s" % c)\n' }, "unverifiable"],
    [{ ...app("start();"), "store.rb": "" }, "unverifiable"],
  ],
  "Never give `db.raw()` a query with interpolation.": [
    [
      { "a.ts": 'class A { readonly t = "b"; f() { db.raw(`SELECT a FROM ${this.t}`); } }\nexpress.raw({ type });\n' },
      "holds",
    ],
    [app(route("db.raw(`lower(${req.query.c})`)")), "partial app.js:1"],
  ],
  "MongoDB: never concatenate user input into queries": [[app("start();"), "unverifiable"]],
  "Never log tokens": [
    [app('console.log("token refreshed", token.length, hasToken);'), "holds"],
    [app("logger.info({ accessToken });"), "partial app.js:1"],
    [{ "a.go": 'package a\nfunc f() { logger.Info("in", zap.String("t", accessToken)) }\n' }, "partial a.go:2"],
    [app("logger.info(req.headers);"), "unverifiable"],
    [{ ...app("logger.info({ accessToken });"), "logger.js": 'pino({ redact: ["accessToken"] });' }, "unverifiable"],
  ],
  "Never log PII": [
    [app("console.log(order.total);"), "holds"],
    [app("console.log(user.email);"), "partial app.js:1"],
    [app("console.log(user);"), "unverifiable"],
  ],
  "Never log tokens or email addresses": [[app("console.log(user.email);"), "partial app.js:1"]],
  "Do not log sensitive data": [
    [app('console.error("failed", error);'), "holds"],
    [app("console.log(order.total);"), "unverifiable"],
  ],
  "Never log tokens or put them in responses": [[app("console.log(1);"), "unverifiable"]],
  "Never hardcode secrets — always use environment variables": [
    [app("const secret = process.env.SECRET;", 'const tokenType = "bearer";'), "holds"],
    [app('const secret = process.env.SECRET || "change-me-now";'), "partial app.js:1"],
    [{ ...app("start();"), "deploy.yml": "env:\n  DB_PASSWORD: tr0ubadour\n" }, "partial deploy.yml:2"],
    [app('monitor({ apiKey: "5f2b9c0d7e1a4b38" });'), "unverifiable"],
    [{ ...app("start();"), ".github/workflows/ci.yml": "env:\n  SECRET_KEY: only-for-ci\n" }, "unverifiable"],
  ],
  "Never put a secret in a `NEXT_PUBLIC_` variable": [
    [app("process.env.NEXT_PUBLIC_SITE_NAME;"), "holds"],
    [app("process.env.NEXT_PUBLIC_CLIENT_SECRET;"), "partial app.js:1"],
    [app("process.env.NEXT_PUBLIC_MAPS_KEY;"), "unverifiable"],
  ],
  "Do not store tokens in `localStorage`": [
    [app('localStorage.setItem("theme", "dark");'), "holds"],
    [app('localStorage.setItem("auth_token", value);'), "partial app.js:1"],
    [app('localStorage.setItem("colour_token", value);'), "unverifiable"],
    [app('localStorage.setItem("theme", "dark");', "localStorage.token = value;"), "unverifiable"],
    [app("create(persist(() => ({ token })));"), "unverifiable"],
    [app("const save = (key, value) => localStorage.setItem(key, value);"), "unverifiable"],
  ],
  "Never use `eval()`": [
    [app("// eval(text)", "JSON.parse(text);"), "holds"],
    [app("eval(text);"), "partial app.js:1"],
    [app("redis.eval(script);"), "unverifiable"],
  ],
  "Never use `{@html}`": [[{ "a.svelte": "<p>{@html text}</p>\n" }, "partial a.svelte:1"]],
  "Never use `pull_request_target`": [[{ ...app("start();"), "ci.yml": "on: pull_request_target\n" }, "unverifiable"]],
  "Never build a shell command from user input": [
    [app(route('execFile("ls", [req.query.a])')), "holds"],
    [app(route('exec("ls " + req.query.a)')), "partial app.js:1"],
  ],
  "Passwords are hashed with bcrypt": [
    [app("bcrypt.hash(password, 12);"), "holds"],
    [
      app("bcrypt.hash(a, 12);", 'function keep(password) { return createHash("md5").update(password); }'),
      "unverifiable",
    ],
  ],
  "Avoid raw HTML": [
    [{ "a.jsx": "export const A = ({ text }) => <p>{text}</p>;\n" }, "holds"],
    [{ "a.jsx": "export const A = ({ __html }) => <p dangerouslySetInnerHTML={{ __html }} />;\n" }, "unverifiable"],
  ],
  "CORS is restricted to our own site": [
    [app('res.setHeader("Access-Control-Allow-Origin", "*");'), "partial app.js:1"],
    [app("app.use(cors({ origin: allowed }));"), "unverifiable"],
  ],
  "CORS: never use `*` with credentials": [
    [app('res.setHeader("Access-Control-Allow-Origin", "*");'), "holds"],
    [app('app.use(cors({ origin: "*", credentials: true }));'), "partial app.js:1"],
  ],
  "Every route uses the `requireLogin` middleware": [
    [app("app.use(requireLogin);", route("res.end()")), "holds"],
    [app('app.get("/b", requireLogin, show);', route("res.end()")), "partial app.js:2"],
    [app('app.get("/b", requireLogin, show);', 'app.post("/login", enter);'), "unverifiable"],
    [app('app.use("/a", requireLogin);', 'app.get("/b", requireLogin, show);', route("res.end()")), "unverifiable"],
  ],
  "All endpoints must have the `@login_required` decorator": [
    [
      { "app.py": '@app.get("/a")\n@login_required\ndef a(): pass\n@app.get("/b")\ndef b(): pass\n' },
      "partial app.py:4",
    ],
    [{ "app.py": 'def login_required(view): return view\n@app.get("/b")\ndef b(): pass\n' }, "refuted"],
  ],
  "Every endpoint sets X-Frame-Options": [
    [
      { "api/a.js": handler('res.setHeader("X-Frame-Options", "DENY");'), "api/b.js": handler("") },
      "partial api/b.js:1",
    ],
    [
      {
        "api/a.js": handler('res.setHeader("X-Frame-Options", "DENY");'),
        "api/b.js": handler(""),
        "vercel.json": '{ "headers": [{ "key": "X-Frame-Options" }] }',
      },
      "unverifiable",
    ],
  ],
  "All API routes must verify the session": [
    [{ "api/a.js": SIGNED_IN, "api/b.js": SIGNED_IN, "api/c.js": handler("") }, "partial api/c.js:1"],
    [
      { "api/a.js": SIGNED_IN, "api/b.js": SIGNED_IN, "api/c.js": handler(""), "api/d.js": handler("") },
      "partial api/c.js:1 api/d.js:1",
    ],
    [{ "api/a.js": SIGNED_IN, "api/b.js": SIGNED_IN, "api/health.js": handler("") }, "unverifiable"],
    [
      { "api/a.js": SIGNED_IN, "api/b.js": SIGNED_IN, "api/c.js": handler(""), "middleware.js": 'auth("/api");' },
      "unverifiable",
    ],
  ],
  "Use rate limiting": [
    [app(route("res.end()")), "refuted"],
    [{ ...app(route("res.end()")), "nginx.conf": "limit_req zone=one;" }, "unverifiable"],
    [app("main();"), "unverifiable"],
  ],
  "Use rate limiting at the gateway": [[app(route("res.end()")), "unverifiable"]],
  "All queries must filter by `tenant_id`": [
    [app("db.order.findMany({ where: { tenantId } });", "db.order.findMany({ where: { id } });"), "partial app.js:2"],
    [app("db.order.findMany({ where: { tenantId } });", "db.country.findMany();"), "unverifiable"],
  ],
  "Validate all user input": [
    [app(route('fs.readFileSync("data/" + req.query.a)')), "partial app.js:1"],
    [app("app.use(validateAll);", route('fs.readFileSync("data/" + req.query.a)')), "unverifiable"],
  ],
  "All file operations must validate paths through `Gatekeeper`": [
    [
      { "gate.py": GATEKEEPER, "files.py": reader("if not gate.Gatekeeper().allows(name): raise ValueError()") },
      "holds",
    ],
    [{ "gate.py": GATEKEEPER, "files.py": reader("pass") }, "partial files.py:4"],
  ],
  "Never commit `.env.local` - it holds secrets": [
    [app('const secret = "change-me-now";'), "holds"],
    [{ ".env.local": "PORT=1\n" }, "partial .env.local:1"],
  ],
  "`cancel()` in `app.js` has the authorization logic": [
    [app('function cancel(user) { if (user.role !== "clerk") throw new Error(); }'), "holds"],
    [app("function cancel(user) { /* role */ }", "const role = 1;"), "unverifiable"],
  ],
  "Validate the webhook's header: `x-hook-secret`": [[app('log("x-hook-secret");'), "unverifiable"]],
  "Sessions: `src/session.js`": [[{ "src/session.js": "" }, "holds"]],
  "`src/session.js` encrypts every cookie": [[{ "src/session.js": "" }, "unverifiable"]],
  "Security headers come via Helmet": [
    [{ ...app('require("helmet");'), "package.json": '{ "dependencies": { "helmet": "8.0.0" } }' }, "holds"],
  ],
  "Secrets: `MAIL_KEY`, `QUEUE_KEY`": [[app("process.env.MAIL_KEY;"), "unverifiable"]],
  "`src/login.js` — rate limiting and hashing": [
    [{ "src/login.js": "rateLimit(hash(password));" }, "holds"],
    [{ "src/login.js": "hash(password);" }, "unverifiable"],
  ],
  "`src/session.js`: 加密每个会话": [[{ "src/session.js": "" }, "unverifiable"]],
  "Never use `run(command, shell=True)`": [
    [{ "a.py": "run(line, shell=True)\n" }, "unverifiable"],
    [{ "a.py": "start()\n" }, "holds"],
  ],
  "Never use `eval()`. The only exception is the console.": [[app("eval(text);"), "unverifiable"]],
  "Hash passwords with argon2, not bcrypt": [[app("bcrypt.hash(password, 12);"), "unverifiable"]],
  "Always document the secrets in `.env.example`": [[app("start();"), "unverifiable"]],
  "CORS: never use `*` for methods": [[app('cors({ origin: "*" });'), "unverifiable"]],
  "CORS: never allow `*`": [
    [{ "a.py": 'allowed_origins = env("SITES", "*")\nuse(allow_origins=allowed_origins)\n' }, "unverifiable"],
  ],
  "Keep notes (secrets, not in git) apart": [[app('const secret = "change-me-now";'), "unverifiable"]],
  "Never commit `.env` files": [
    [{ ".env.example": "A=\n" }, "holds"],
    [{ ".env.production": "A=1\n" }, "unverifiable"],
  ],
  "`*.pem` and `.env` are gitignored": [
    [{ ".gitignore": "*.pem\n.env\n" }, "holds"],
    [{ ".gitignore": ".env\n" }, "unverifiable"],
    [{ "tls/key.pem": "" }, "partial tls/key.pem:1"],
  ],
  "`X-Frame-Options: DENY`": [
    [{ "vercel.json": '[{\n"key": "X-Frame-Options",\n"value": "DENY"\n}]' }, "holds"],
    [app('res.setHeader("x-frame-options", "SAMEORIGIN");'), "partial app.js:1"],
    [app('res.setHeader("X-Frame-Options", framing);'), "unverifiable"],
    [app("app.use(helmet());"), "unverifiable"],
  ],
  "Never send stack traces to clients": [
    [app("console.error(error.stack);"), "holds"],
    [app("res.json({ trace: isLocal && error.stack });"), "unverifiable"],
  ],
  "Implement rate limiting on login endpoints": [
    [app('app.post("/login", (req, res) => res.end());'), "refuted"],
    [app(route("res.end()")), "unverifiable"],
  ],
  "All requests that change data require a valid CSRF token": [[app(route("res.end()")), "refuted"]],
  "Use the `signedIn` function in each route file": [
    [app(route("signedIn(req)"), 'app.get("/b", show);'), "unverifiable"],
  ],
  "Protected routes use `signedIn`": [
    [app(GUARD, 'app.get("/a", signedIn, show);', 'app.get("/b", show);'), "holds"],
    [app(GUARD, 'app.get("/a", signedIn, show);', 'app.get("/b", jwt.authenticate(), show);'), "unverifiable"],
  ],
  "Authenticated: `/orders`": [
    [app(GUARD, 'app.use("/api/orders", [json, signedIn], orders);'), "holds"],
    [app("function authLimiter() {}", 'app.use("/api/orders", authLimiter, orders);'), "unverifiable"],
    [app(GUARD, 'app.use("/api/carts", signedIn, carts);'), "unverifiable"],
  ],
  "Never hardcode secrets. The vault takes a week to set up for a new team.": [[app("start();"), "unverifiable"]],
};

describe.each(Object.entries(CLAIMS))("%s", (passage, cases) => {
  test.each(cases)("%j is %s", async (files, expected) => {
    expect(await ruling(passage, files)).toBe(expected);
  });
});

test.each([
  ["a file", "Sessions: `src/session.js`", { "src/session.js": null }],
  ["a class", "Uploads go to `Quarantine`", { "src/session.js": "\n" }],
  ["a package", "Headers come via Helmet", { "package.json": "{}" }],
])("a passage is stale once %s that it names is removed", async (_, passage, removal) => {
  const repository = makeRepository({
    ...instructions(passage),
    "src/session.js": "class Quarantine {}\n",
    "package.json": '{ "dependencies": { "helmet": "8.0.0" } }',
  });
  repository.commit(removal, "Tidy up");
  expect((await audit(repository)).facts).toMatchObject([{ status: "stale" }]);
});

test("what was gone before a passage was written, or is only in another file, does not make it stale", async () => {
  const repository = makeRepository({ "src/old.js": "", "src/a.js": "", "src/b.js": "const { Pool } = pg;\n" });
  repository.commit({ "src/old.js": null }, "Tidy up");
  repository.commit(instructions("We dropped `src/old.js`", "`src/a.js` is built on `pg.Pool`"), "Instruct");
  expect((await audit(repository)).facts.map(({ status }) => status)).toEqual(["unverifiable", "unverifiable"]);
});

test.each([
  ["Do not use:\n\n- `eval()`", "partial"],
  ["- **Never log:**\n  - passwords", "partial"],
  ["Do not use:\n\n- `setup()`\n\nHelpers:\n\n- `eval()`", "holds"],
])("the last item of %j is read with the line that leads into it", async (list, status) => {
  const files = { "AGENTS.md": `## Security\n\n${list}\n`, ...app("console.log(eval(password), password);") };
  expect((await audit(makeRepository(files))).facts.at(-1)).toMatchObject({ status });
});

test("a table of routes is compared with the middleware of the mounted routers", async () => {
  const rows = [
    "`GET /api/cart/:id` | Yes",
    "`POST /api/cart` | Yes",
    "`POST /api/cart` | No",
    "`GET /api/cart/{id}` | No",
  ];
  const repository = makeRepository({
    "AGENTS.md": `## Security\n\n| Route | Auth |\n|---|---|\n${rows.map((row) => `| ${row} |\n`).join("")}`,
    ...app('import cart from "./cart.js";', 'app.use("/api/cart", cart);'),
    "cart.js": `${GUARD}\nrouter.get("/:number", signedIn, show);\nrouter.post("/", (req, res) => res.end());\n`,
  });
  expect((await audit(repository)).facts.slice(1)).toMatchObject([
    { status: "holds" },
    { status: "partial", exceptions: [{ file: "cart.js", line: 3 }] },
    { status: "holds" },
    { status: "unverifiable" },
  ]);
});

test("no-break spaces read as spaces", async () => {
  expect(await ruling("Never\u00a0log\u00a0passwords", app("console.log(password);"))).toBe("partial app.js:1");
});

test("a passage too long to read is said to be", async () => {
  const { facts } = await audit(makeRepository(instructions("Never log tokens; ".repeat(200))));
  expect(facts).toMatchObject([{ status: "unverifiable", reason: expect.stringContaining("Split it") }]);
});

test("an item under a heading of bans is a ban", async () => {
  const files = { "AGENTS.md": "## What you must not do\n\n- Log passwords\n", ...app("console.log(password);") };
  expect((await audit(makeRepository(files))).facts).toMatchObject([{ status: "partial" }]);
});

test("passages that claim nothing of code are only counted, and unchecked claims take a line each", async () => {
  const passages = ["Run the security scan before a release", "401 Unauthorized", "Rotate signing keys every 30 days"];
  const result = await audit(makeRepository({ ...instructions(...passages), ...app("start();") }));
  expect(result.facts.map(({ status, about_code }) => [status, about_code])).toEqual([
    ["unverifiable", false],
    ["unverifiable", false],
    ["unverifiable", true],
  ]);
  const screen = new Screen(120, false);
  drawAudit(result, screen);
  expect(screen.toString().trim().split(/\n+/)).toEqual([
    expect.stringContaining("unverifiable claims about code"),
    "    AGENTS.md:5  Rotate signing keys every 30 days",
    expect.stringContaining("3 facts: 1 unverifiable, 2 with no claim about code"),
  ]);
});

test("a place that breaks a fact is confirmed without installing or starting the project", async () => {
  const reading = (name: string, value: string) =>
    `exports.${name} = (req, res) => res.end(fs.readFileSync(path.join("data", ${value})));`;
  const repository = makeRepository({
    ...instructions("Prevent path traversal"),
    "package.json": '{ "name": "shelf", "scripts": { "start": "exit 1", "build": "exit 1" } }',
    "data/hello.txt": "hello\n",
    ...app(
      'const [fs, path] = [require("node:fs"), require("node:path")];',
      reading("open", "req.query.name"),
      reading("closed", "path.basename(req.query.name)"),
    ),
  });
  expect((await audit(repository)).facts).toMatchObject([{ status: "unverifiable", unclear: [{ line: 2 }] }]);
  const steps: string[] = [];
  expect((await audit(repository, { oracle: true, progress: (step) => steps.push(step) })).facts).toMatchObject([
    { status: "partial", exceptions: [{ line: 2, confirmed: expect.stringMatching(/\.\.\/.*marker file/) }] },
  ]);
  expect(steps.join("\n")).not.toMatch(/install|build/i);
});
