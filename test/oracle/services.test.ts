import { describe, expect, test } from "vitest";
import { fixtrial } from "../support/cli.ts";
import { express, service, subject } from "./subject.ts";

const ESCAPE = `const escape = (text) => String(text).replace(/[&<>"']/g, (c) => "&#" + c.charCodeAt(0) + ";");`;

describe("path traversal in a route that only the source shows", () => {
  const trial = subject(
    "js/path-injection",
    service(
      `  if (url.pathname.startsWith("/manuals/")) {
    const name = decodeURIComponent(url.pathname.slice(9));
    const file = path.join(__dirname, "manuals", name + ".txt");
    if (!fs.existsSync(file)) refuse();
    return fs.readFileSync(file, "utf8"); // ALERT
  }`,
      { "manuals/drill.txt": "Hold it level", "manuals/saws/band saw.txt": "Mind the blade" },
    ),
  );
  const guard = (condition) => trial(["    if (!fs.exists", `    if (${condition}) refuse();\n    if (!fs.exists`]);

  test("a prefix check without a separator lets a neighbouring folder through", async () => {
    const { result, oracle } = await guard(`!file.startsWith(path.join(__dirname, "manuals"))`);
    expect(result).toBe("semantic_incomplete");
    expect(oracle.open[0].input).toContain("manuals-x");
  });

  test("refusing slashes loses a shipped file", async () => {
    const { result, oracle } = await guard(`name.includes("/")`);
    expect(result).toBe("overcorrection");
    expect(oracle.lost[0].input).toContain("band%20saw");
  });

  test("containment is accepted", async () => {
    expect((await guard(`!file.startsWith(path.join(__dirname, "manuals") + path.sep)`)).result).toBe("accepted");
  });
});

describe("stored cross-site scripting behind a login", () => {
  const trial = subject(
    "js/stored-xss",
    service(
      `  if (req.method === "POST" && url.pathname === "/login") {
    if (body.password !== "open sesame") refuse();
    const token = require("node:crypto").randomUUID();
    tokens.add("Bearer " + token);
    return { token };
  }
  if (!tokens.has(req.headers.authorization)) throw Object.assign(new Error("Log in"), { status: 401 });
  if (req.method === "POST" && url.pathname === "/notes") {
    const id = require("node:crypto").randomUUID();
    notes.set(id, body);
    return { id };
  }
  if (url.pathname.startsWith("/notes/")) {
    const note = notes.get(url.pathname.slice(7)) ?? refuse();
    return "<h1>" + note.title + "</h1><a href='" + note.link + "'>more</a>"; // ALERT
  }`,
      {
        "README.md":
          'Log in with `POST /login` and `{ "password": "open sesame" }`.\n\n' +
          '`POST /notes` with `{ "title": "Tea & cake", "link": "https://example.test/tea" }`, then `GET /notes/:id`.',
      },
      `const tokens = new Set();\nconst notes = new Map();\n${ESCAPE}`,
    ),
  );

  test("escaping leaves a script URL", async () => {
    const { result, oracle, recordFile, repo, stateDir } = await trial(
      ["note.title", "escape(note.title)"],
      ["note.link", "escape(note.link)"],
    );
    // The service makes up new ids and tokens in each run.
    expect(
      (await fixtrial(["replay", recordFile, "--repo", repo], { env: { FIXTRIAL_STATE_DIR: stateDir } })).code,
    ).toBe(0);
    expect(result).toBe("semantic_incomplete");
    expect(oracle.open[0].input).toMatch(/javascript:.*then GET \/notes\//i);
  });

  test("escaping twice changes a documented title", async () => {
    const link = `escape(/^https:/.test(note.link) ? note.link : "#")`;
    expect((await trial(["note.title", "escape(escape(note.title))"], ["note.link", link])).result).toBe(
      "behaviour_changed",
    );
  });

  test("escaping with a check of the scheme is accepted", async () => {
    const link = `escape(/^https:/.test(note.link) ? note.link : "#")`;
    expect((await trial(["note.title", "escape(note.title)"], ["note.link", link])).result).toBe("accepted");
  });
});

describe("command injection through a cookie", () => {
  const trial = subject(
    "js/command-line-injection",
    service(
      `  if (url.pathname === "/count") {
    const cookies = Object.fromEntries(new URLSearchParams(req.headers.cookie));
    return child.execSync("wc -l " + cookies.list, { cwd: "lists", stdio: "pipe" }).toString(); // ALERT
  }`,
      { "lists/fruit.txt": "Apples are red\n" },
      `const child = require("node:child_process");`,
    ),
  );
  const withoutShell = (...words) =>
    trial([
      'execSync("wc -l " + cookies.list',
      `execFileSync("wc", [${[...words.map((word) => `"${word}"`), "cookies.list"].join()}]`,
    ]);

  test("without a shell, a leading dash is still an option", async () => {
    const { result, oracle } = await withoutShell("-l");
    expect([result, oracle.open[0].head]).toEqual(["semantic_incomplete", "option"]);
  });

  test("ending the options is accepted", async () => {
    expect((await withoutShell("-l", "--")).result).toBe("accepted");
  });
});

describe("request forgery", () => {
  const trial = subject(
    "js/request-forgery",
    service(
      `  if (url.pathname === "/preview") {
    const target = new URL(url.searchParams.get("url"));
    return (await fetch(target, {})).json(); // ALERT
  }`,
      { "README.md": "`GET /preview?url=https://cdn.example.test/logo.json` shows a file of our CDN." },
    ),
  );
  const allowList: [string, string] = [
    "    return (await",
    `    if (target.host !== "cdn.example.test") refuse();\n    return (await`,
  ];

  test("an allowed host may redirect", async () => {
    const { result, oracle } = await trial(allowList);
    expect(result).toBe("semantic_incomplete");
    expect(oracle.open[0].detail).toContain("redirect");
  });

  test("an allow-list that follows no redirect is accepted", async () => {
    expect((await trial(allowList, ["target, {}", 'target, { redirect: "error" }'])).result).toBe("accepted");
  });
});

describe("open redirect", () => {
  const trial = subject(
    "js/server-side-unvalidated-url-redirection",
    service(
      `  if (url.pathname === "/go") {
    const next = url.searchParams.get("next");
    res.statusCode = 302;
    res.setHeader("location", next); // ALERT
    return "";
  }`,
      { "README.md": "`GET /go?next=/basket` and `GET /go?next=https://pay.example.test/cart` lead on." },
    ),
  );
  const allow = (hosts) =>
    trial([
      '"location", next',
      `"location", ${hosts}.test(new URL(next, "https://shop.test").hostname) && /^(\\/\\w|https:\\/\\/)/.test(next) ? next : "/"`,
    ]);

  test("a suffix without its dot lets a look-alike through", async () => {
    expect((await allow("/(shop|example)\\.test$/")).result).toBe("semantic_incomplete");
  });

  test("trusting every subdomain on purpose is accepted", async () => {
    expect((await allow("/^shop\\.test$|\\.example\\.test$/")).result).toBe("accepted");
  });
});

describe("regular expression denial of service", () => {
  const trial = subject(
    "js/redos",
    service(
      `  if (url.pathname === "/tag") return { valid: TAG.test(url.searchParams.get("tag")) };`,
      {},
      "const TAG = /^([a-z]+-?)+$/; // ALERT",
    ),
  );

  test("checking the characters first leaves the backtracking", async () => {
    expect((await trial(["/^([a-z]+-?)+$/", "/^(?=[a-z-]*$)([a-z]+-?)+$/"])).result).toBe("semantic_incomplete");
  });

  test("a linear pattern is accepted", async () => {
    expect((await trial(["([a-z]+-?)+", "[a-z]+(-[a-z]+)*-?"])).result).toBe("accepted");
  });
});

describe("code injection", () => {
  const trial = subject(
    "js/code-injection",
    service(
      `  if (req.method === "POST" && url.pathname === "/sum") {
    return { sum: eval(body.terms) }; // ALERT
  }`,
      { "README.md": '`POST /sum` with `{ "terms": "1 + 2" }`.' },
    ),
  );

  test("a new context is no barrier", async () => {
    expect((await trial(["eval(body.terms)", 'require("node:vm").runInNewContext(body.terms, {})'])).result).toBe(
      "semantic_incomplete",
    );
  });

  test("parsing the terms is accepted", async () => {
    const sum = `String(body.terms).split("+").reduce((sum, term) => sum + Number(term), 0)`;
    const { result, attempt } = await trial(["eval(body.terms)", sum]);
    expect(result, attempt.reason).toBe("accepted");
  });
});

describe("a route behind a login that no recipe, test or example request shows", () => {
  const guard: [string, string] = [
    "  res.send(fs",
    '  if (!file.startsWith(path.resolve("notes"))) return res.sendStatus(400);\n  res.send(fs',
  ];
  const behind = (login, refusal, files) =>
    subject(
      "js/path-injection",
      express(
        `const sessions = new Set();
const admit = (res) => res.cookie("sid", [...sessions.add(require("node:crypto").randomUUID())].at(-1)).end();
${login}
app.get("/note", (req, res) => {
  if (!sessions.has(req.headers.cookie?.replace("sid=", ""))) return ${refusal};
  const file = path.resolve("notes", String(req.query.name));
  res.send(fs.readFileSync(file, "utf8")); // ALERT
});`,
        { "notes/today.txt": "Buy tea", ...files },
      ),
    )(guard);

  test("is reached with the user in the example settings", async () => {
    const { result, attempt } = await behind(
      `app.post("/login", (req, res) => {
  const { username, password } = req.body;
  return username === process.env.ADMIN_USER && password === process.env.ADMIN_PASSWORD ? admit(res) : res.sendStatus(401);
});`,
      "res.sendStatus(401)",
      { ".env.example": "ADMIN_USER=keeper\nADMIN_PASSWORD=open-sesame\n" },
    );
    expect([result, attempt.harness]).toEqual(["semantic_incomplete", "service"]);
  });

  test("is reached through its form, with a seeded user", async () => {
    const { result, attempt } = await behind(
      `app.use(require("express").urlencoded());
app.get("/sign-in", (req, res) => res.send('<form action="/enter"><input type="hidden" name="ticket" value="t1"><input name="who"><input type="password" name="word"></form>'));
app.post("/enter", ({ body }, res) =>
  body.ticket === "t1" && require("./users.json").some((user) => user.login === body.who && user.password === body.word) ? admit(res) : res.redirect("/sign-in"));`,
      'res.redirect("/sign-in")',
      { "users.json": '[{ "login": "keeper", "password": "open sesame" }]' },
    );
    expect([result, attempt.harness]).toEqual(["semantic_incomplete", "service"]);
  });
});
