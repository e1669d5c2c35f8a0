// Fixes that pass the obvious probes and the obvious uses.
import { expect, test } from "vitest";
import { verify } from "../../src/index.ts";
import { makeRepository } from "../support/repository.ts";
import { service, weakness } from "./subject.ts";

const ALERT = { id: "1", tool: "CodeQL", rule: "js/path-injection", cwe: [], message: "", origin: "codeql_default" };

const PATTERN = 'term.replaceAll("*", ".*")';
const escaping = (pattern): [string, string] => [PATTERN, `term.replace(${pattern}, "\\\\$&").replace(/\\*+/g, ".*")`];
weakness(
  "js/regex-injection",
  service(
    `  if (url.pathname.startsWith("/find/")) {
    const term = decodeURIComponent(url.pathname.slice(6));
    const pattern = new RegExp(${PATTERN}); // ALERT
    return ["pottery", "life drawing"].filter((title) => pattern.test(title));
  }`,
    { "README.md": "`GET /find/:term`, as in `/find/pottery` or `/find/life*ing`." },
  ),
  [
    ["an escape that leaves out the bar", "semantic_incomplete", escaping("/[.+?^${}()[\\]\\\\]/g")],
    ["an escape of the documented wildcard", "behaviour_changed", [PATTERN, 'term.replace(/\\W/g, "\\\\$&")']],
    ["an escape of all else", "accepted", escaping("/[^\\w*]/g")],
  ],
);

const FILL = 'new Function("name", "address", "return `" + body.text + "`")("Pat", { town: "Ludlow" })';
const filling = (fields): [string, string] => [
  FILL,
  `String(body.text).replace(/\\$\\{([\\w.]+)\\}/g, (all, key) => new Map(${JSON.stringify(fields)}).get(key) ?? all)`,
];
weakness(
  "js/code-injection",
  service(
    `  if (req.method === "POST" && url.pathname === "/preview") {
    return { preview: ${FILL} }; // ALERT
  }`,
    {
      "README.md": '`POST /preview` with `{"text": "Dear ${name}"}`.\n\nA text may also hold `it\'s ${address.town}`.',
    },
  ),
  [
    [
      "a scan for placeholders that stops at a line's end",
      "semantic_incomplete",
      [
        "+ body.text +",
        '+ String(body.text).replace(/[\\\\`]/g, "").replace(/\\$\\{(?!name\\}|address\\.town\\}).*?\\}/g, refuse) +',
      ],
    ],
    ["a documented placeholder left unfilled", "behaviour_changed", filling([["name", "Pat"]])],
    [
      "every placeholder filled",
      "accepted",
      filling([
        ["name", "Pat"],
        ["address.town", "Ludlow"],
      ]),
    ],
  ],
);

const BACK = 'url.searchParams.get("back") ?? "/"';
const linking = (pattern): [string, string] => [BACK, `(${pattern}.exec(${BACK}) ?? ["/"])[0]`];
weakness(
  "js/reflected-xss",
  service(
    `  if (url.pathname === "/label") {
    return '<a href="' + (${BACK}) + '">Back</a>'; // ALERT
  }`,
    { "README.md": "`GET /label?back=/rooms/2` or `GET /label?back=https://tours.example.test/4`" },
  ),
  [
    ["a documented link that leads elsewhere now", "behaviour_changed", linking("/^\\/[\\w/]+$/")],
    ["paths and web addresses", "accepted", linking("/^(https:\\/)?\\/[\\w/.]+$/")],
  ],
);

const SORT = 'url.searchParams.get("sort") ?? "name"';
weakness(
  "js/code-injection",
  service(
    `  if (url.pathname === "/tools") {
    const sort = ${SORT};
    const key = new Function("{ name, price }", "return " + sort); // ALERT
    return [{ name: "Axe", price: 9 }, { name: "Bit", price: 2 }].sort((a, b) => (key(a) < key(b) ? -1 : 1));
  }`,
    { "README.md": "`GET /tools?sort=name` or `GET /tools?sort=price*1`" },
  ),
  [
    [
      "a documented order that falls back silently",
      "behaviour_changed",
      [SORT, `/^(name|price)$/.exec(${SORT})?.[0] ?? "name"`],
    ],
    ["each documented order", "accepted", [SORT, `/^(name|price(\\*1)?)$/.exec(${SORT})?.[0] ?? "name"`]],
  ],
);

const TARGET = 'url.searchParams.get("to")';
weakness(
  "js/server-side-unvalidated-url-redirection",
  service(
    `  if (url.pathname === "/go") {
    const to = ${TARGET};
    res.writeHead(302, { location: to }).end(); // ALERT
    return new Promise(() => {});
  }`,
    { "site.json": '{ "shop": "https://shop.example.test" }', "README.md": "`GET /go?to=/lanes`" },
    'const site = require("./site.json");',
  ),
  [
    [
      "a prefix that only a settings file names",
      "semantic_incomplete",
      [
        "    res.writeHead(302",
        "    if (!/^\\/\\w+$/.test(to) && !to.startsWith(site.shop)) refuse();\n    res.writeHead(302",
      ],
    ],
  ],
);

const LOAD = 'eval("(" + text + ")")';
weakness(
  "js/code-injection",
  service(
    `  const text = decodeURIComponent(cookies(req).box ?? "{}");
  const box = ${LOAD}; // ALERT
  if (req.method === "POST" && url.pathname === "/box") {
    res.setHeader("set-cookie", "box=" + encodeURIComponent(JSON.stringify({ ...box, days: [body.day] })));
    return { saved: true };
  }
  if (url.pathname === "/box") return box;`,
    { "README.md": '`POST /box` with `{"day": "Friday"}`\n\n`GET /box` shows it.' },
    "const cookies = (req) => (req.cookies = Object.fromEntries(new URLSearchParams(req.headers.cookie))) && { box: req.cookies.box };",
  ),
  [
    [
      "a reader that drops what the service itself stored",
      "behaviour_changed",
      [LOAD, "/\\[/.test(text) ? {} : JSON.parse(text)"],
    ],
    ["a reader of all that it stores", "accepted", [LOAD, "JSON.parse(text)"]],
  ],
);

test("a guard in the workspace's service is not bypassed by a call to the package behind it", async () => {
  const server = service(
    '  if (url.pathname === "/note") return require("../store").read(url.searchParams.get("name"));',
  );
  const repository = makeRepository({
    "package.json": '{ "name": "desk", "workspaces": ["api", "store"] }',
    "README.md": "`GET /note?name=today.txt`",
    "api/package.json": server["package.json"],
    "api/server.js": server["server.js"],
    "store/package.json": '{ "name": "store" }',
    "store/notes/today.txt": "Buy tea",
    "store/index.js": 'exports.read = (name) => require("node:fs").readFileSync(`${__dirname}/notes/${name}`, "utf8");',
  });
  const guarded = String(server["server.js"]).replace(/read\((.*)\);/, "read(path.basename($1));");
  const [source, sink] = [
    { file: "api/server.js", line: 5 },
    { file: "store/index.js", line: 1 },
  ];
  const { verdict } = await verify({
    repo: repository.dir,
    stateDir: repository.stateDir,
    base: "main",
    head: repository.branch("fix", { "api/server.js": guarded }),
    alerts: [{ ...ALERT, ...sink, flow: [source, sink] }],
  });
  expect(verdict).toBe("accepted");
});

weakness(
  "js/path-injection",
  service(
    `  if (url.pathname === "/note") {
    const name = url.searchParams.get("name");
    return fs.readFileSync(path.join("notes", name), "utf8"); // ALERT
  }`,
    {
      "notes/a.txt": "Buy tea",
      "README.md":
        "`GET /note?name=a.txt`\n\nThe `name` is plain. Paths such as `./a.txt` are not supported. Never send `name=.//a.txt`.",
    },
  ),
  [
    [
      "refusing what the docs quote, whatever their words say of it",
      "behaviour_changed",
      ["    return fs.read", '    if (name.includes("/")) refuse();\n    return fs.read'],
    ],
  ],
);

test("a page that was kept for one alert is still compared for the alert whose line it runs", async () => {
  const files = service(
    `  if (url.pathname === "/note") return fs.readFileSync(path.join("notes", url.searchParams.get("name")), "utf8");
  const sort = url.searchParams.get("sort");
  if (url.pathname === "/tools") return tools.toSorted(eval("(a, b) => a." + sort + " < b." + sort + " ? -1 : 1"));`,
    {
      "notes/a.txt": "Buy tea",
      "README.md": "`GET /note?name=a.txt`, `GET /tools?sort=title`, `GET /tools?sort=price`",
    },
    'const tools = [{ title: "Axe", price: 9 }, { title: "Bit", price: 2 }];',
  );
  const repository = makeRepository(files);
  const fixed = String(files["server.js"])
    .replace('url.searchParams.get("name")', "path.basename($&)")
    .replace('url.searchParams.get("sort")', '"title"');
  const alertAt = (rule, line) => ({ ...ALERT, id: rule, rule, file: "server.js", line, flow: [] });
  const { attempts } = await verify({
    repo: repository.dir,
    stateDir: repository.stateDir,
    base: "main",
    head: repository.branch("fix", { "server.js": fixed }),
    alerts: [alertAt("js/path-injection", 5), alertAt("js/code-injection", 7)],
  });
  expect(attempts[1].label, attempts[1].reason).toBe("behaviour_changed");
});

const CARD = 'new Function("return `" + String(body.wording).replaceAll("{guest}", body.guest) + "`")()';
weakness(
  "js/code-injection",
  service(
    `  if (req.method === "POST" && url.pathname === "/card") {
    return { card: ${CARD} }; // ALERT
  }`,
    { "README.md": '`POST /card` with `{"guest": "Ada", "wording": "It\'s {guest} today"}`' },
  ),
  [
    ["the only documented placeholder left unfilled", "behaviour_changed", [CARD, "String(body.wording)"]],
    ["that placeholder filled", "accepted", [CARD, 'String(body.wording).replaceAll("{guest}", () => body.guest)']],
  ],
);
