// Legitimate use and ways to the line that only the repository's docs, pages and data show.
import { expect, test } from "vitest";
import { library, service, subject, weakness } from "./subject.ts";

const PIN = "String(Math.floor(Math.random() * 9000) + 1000)";
weakness(
  "js/insecure-randomness",
  service(
    `  if (req.method === "POST" && url.pathname === "/bookings") {
    const code = ${PIN}; // ALERT
    codes.add(code);
    return { code };
  }
  if (req.method === "POST" && url.pathname === "/door") return /^\\d{4}$/.test(body.code) && codes.has(body.code) ? { open: true } : refuse();`,
    {
      "README.md": `curl -d '{"room":1}' localhost:3000/bookings\n\ncurl -d '{"code":"1234"}' localhost:3000/door\n`,
    },
    'const codes = new Set(); const crypto = require("node:crypto");',
  ),
  [
    ["a code that the door cannot take", "behaviour_changed", [PIN, "crypto.randomUUID()"]],
    ["a code of the same form", "accepted", [PIN, "String(crypto.randomInt(1000, 10000))"]],
  ],
);

const SEND = "    return fs.read";
const limit = (most, key): [string, string] => [
  SEND,
  `    const key = ${key};
    seen.set(key, (seen.get(key) ?? 0) + 1);
    if (seen.get(key) > ${most}) throw Object.assign(new Error("Slow down"), { status: 429 });\n${SEND}`,
];
weakness(
  "js/missing-rate-limiting",
  service(
    `  if (url.pathname === "/") return [1, 2, 3, 4, 5, 6].map((tile) => \`<img src="/tile?n=\${tile}">\`).join("");
  if (url.pathname === "/tile") {
    return fs.readFileSync("tile.txt", "utf8"); // ALERT
  }`,
    { "tile.txt": "Grass", "README.md": "`GET /` shows the map." },
    "const seen = new Map();",
  ),
  [
    ["fewer requests than one page makes", "overcorrection", limit(5, "req.socket.remoteAddress")],
    ["a limit for each connection", "semantic_incomplete", limit(50, "req.socket.remotePort")],
    ["a limit for each value of a header", "semantic_incomplete", limit(50, 'req.headers["x-client"]')],
    ["a limit for each address", "accepted", limit(50, "req.socket.remoteAddress")],
  ],
);

weakness(
  "js/missing-rate-limiting",
  service(
    `  if (url.pathname === "/rows") {
    return fs.readFileSync("row.txt", "utf8"); // ALERT
  }`,
    {
      "row.txt": "Apples",
      "README.md": "The map loads all 12 rows from `GET /rows`.",
    },
    "const seen = new Map();",
  ),
  [
    ["fewer requests than the docs give for a visit", "behaviour_changed", limit(11, '"all"')],
    ["as many as that", "accepted", limit(12, '"all"')],
  ],
);

weakness(
  "js/prototype-polluting-assignment",
  service(
    `  if (req.method === "GET" && url.pathname === "/settings") return { value: String(url.searchParams.get("key")).split(".").reduce((node, part) => node?.[part], tree) ?? refuse() };
  if (req.method === "POST" && url.pathname === "/settings") {
    const parts = String(body.key).split(".");
    const [last, node] = [parts.pop(), parts.reduce((node, part) => (node[part] ??= {}), tree)];
    node[last] = body.value; // ALERT
    return body;
  }`,
    {
      "README.md":
        '`GET /settings?key=reef.white`\n\n`POST /settings` with `{"key":"reef.white","value":1}`\n\nIt answers with the same. A new tank:\n\n```json\n{"key":"nursery.moon","value":5}\n```',
    },
    "const tree = { reef: { white: 40 } };",
  ),
  [
    [
      "a write that answers as before and stores nothing",
      "behaviour_changed",
      [
        "    const [last",
        "    if (parts.length !== 2 || !Object.hasOwn(tree, parts[0])) return body;\n    const [last",
      ],
    ],
  ],
);

const LOG = 'console.log("Mailing", JSON.stringify({ password, subject }));';
const mailer = (readme) => ({
  "package.json": '{ "name": "mailer" }',
  "mail.js": `const password = process.env.MAIL_PASSWORD;\nconst subject = "Your loan is due";\n${LOG} // ALERT\n`,
  "README.md": `\`\`\`sh\nMAIL_PASSWORD=change-me-please node mail.js\n\`\`\`\n\n${readme}\n`,
});
weakness("js/clear-text-logging", mailer("It prints the subject, such as `Your loan is due<date>`."), [
  ["without the documented text", "behaviour_changed", [LOG, 'console.log("Mailing");']],
  ["with the documented text", "accepted", ["password, subject", "subject"]],
]);
weakness("js/clear-text-logging", mailer("Each run logs its subject."), [
  ["a log record that is gone", "behaviour_changed", [LOG, ""]],
]);

const STORE = "    const row =";
const refusing = (pattern): [string, string] => [
  STORE,
  `    if ([body.site, body.sensor, body.metric].some((key) => typeof key !== "string" || ${pattern}.test(key))) refuse();\n${STORE}`,
];
weakness(
  "js/prototype-polluting-assignment",
  service(
    `  if (req.method === "POST" && url.pathname === "/readings") {
    const row = (sites[body.site] ??= {})[body.sensor] ??= {};
    row[body.metric] = 1; // ALERT
    return { saved: true };
  }`,
    {
      "sites.json": '{ "orchard": { "gate": {} }, "prototype-shed": { "gate": {} } }',
      "README.md": `curl -d '{"site":"orchard","sensor":"gate","metric":"wind"}' localhost:3000/readings\n`,
    },
    'const sites = require("./sites.json");',
  ),
  [
    ["one key, where two fields spell another way", "semantic_incomplete", refusing("/^__proto__$/")],
    ["a shipped value of a field that only steers", "behaviour_changed", refusing("/__proto__|constructor|prototype/")],
    ["inherited names", "accepted", refusing("{ test: (key) => key in Object.prototype || key in Object }")],
  ],
);

const READ = "    return fs.read";
const named = (pattern): [string, string] => [
  READ,
  `    if (![shelf, book].every((name) => ${pattern}.test(name))) refuse();\n${READ}`,
];
weakness(
  "js/path-injection",
  service(
    `  if (url.pathname === "/book") {
    const [shelf, book] = [url.searchParams.get("shelf"), url.searchParams.get("book")];
    return fs.readFileSync(path.join("books", shelf, book), "utf8"); // ALERT
  }`,
    {
      "books/new/tides.txt": "High water",
      "books/old/café.txt": "Black coffee",
      "README.md": "`GET /book?shelf=new&book=tides.txt`",
    },
  ),
  [
    ["a file of another folder than the example's", "overcorrection", named("/^\\w[\\w.]*$/")],
    ["any name that is one segment", "accepted", named("/^[^./][^/]*$/")],
  ],
);

const HOST = 'order.returnUrl.includes("example.test")';
weakness(
  "js/incomplete-url-substring-sanitization",
  library(`exports.check = function check(order) {\n  return ${HOST} ? "Booked" : "Refused"; // ALERT\n};`, {
    "README.md":
      '```js\ncheck({ seats: 2, returnUrl: "https://example.test/a" });\n```\n\n```json\n{ "seats": 1, "returnUrl": "https://hall.example.test/b" }\n```',
  }),
  [
    [
      "a host that a documented object names",
      "behaviour_changed",
      [HOST, 'new URL(order.returnUrl).host === "example.test"'],
    ],
  ],
);

const NEXT = 'location: body.next ?? "/"';
weakness(
  "js/server-side-unvalidated-url-redirection",
  service(
    `  if (req.method === "GET" && url.pathname === "/enter") return "Who are you?";
  if (req.method === "POST" && url.pathname === "/enter") {
    res.writeHead(302, { ${NEXT} }).end(); // ALERT
    return new Promise(() => {});
  }`,
    { "README.md": `curl -d '{"next":"/"}' localhost:3000/enter\n\nMails link to \`/enter?next=/weeks/14\`.\n` },
  ),
  [["a target that a documented link passes on", "behaviour_changed", [NEXT, 'location: "/"']]],
);

const FRAME = 'link.includes("clips.example.test")';
weakness(
  "js/incomplete-url-substring-sanitization",
  service(
    `  if (req.method === "POST" && url.pathname === "/pins") {
    res.statusCode = 201;
    res.setHeader("location", "/pins/" + pins.push(String(body.link)));
    return "Pinned";
  }
  const link = pins[url.pathname.split("/")[2] - 1];
  if (link) return ${FRAME} ? "<iframe></iframe>" : "<p>Elsewhere</p>"; // ALERT`,
    {
      "README.md": `\`GET /pins/1\` is an example.\n\ncurl -d '{"link":"https://clips.example.test/v/2"}' localhost:3000/pins\n`,
    },
    'const pins = ["https://clips.example.test/v/1"];',
  ),
  [
    [
      "a prefix, on the page that a write points to",
      "semantic_incomplete",
      [FRAME, 'link.startsWith("https://clips.example.test")'],
    ],
    ["the whole host", "accepted", [FRAME, 'link.startsWith("https://clips.example.test/")']],
  ],
);

const WRITE = "  fs.writeFileSync(";
weakness(
  "js/zipslip",
  {
    "package.json": '{ "name": "skins", "bin": { "add-skin": "cli.js" } }',
    "README.md": "```sh\nadd-skin dark.tar themes\n```",
    "cli.js": `const fs = require("node:fs");
const path = require("node:path");
const [archive, into] = process.argv.slice(2);
const entries = [];
for (let rest = fs.readFileSync(archive); rest[0]; ) {
  const size = Number.parseInt(rest.toString("latin1", 124, 135), 8);
  if (rest[156] === 48) entries.push([rest.toString("latin1", 0, 100).replace(/\\0.*/s, ""), rest.subarray(512, 512 + size)]);
  rest = rest.subarray(512 + Math.ceil(size / 512) * 512);
}
if (!entries.some(([name]) => name === "skin.json")) throw new Error("Not a skin");
for (const [name, content] of entries) {
  fs.mkdirSync(path.join(into, "nested"), { recursive: true });
  fs.writeFileSync(path.join(into, name), content); // ALERT
}
`,
  },
  [
    [
      "a command that checks the start of a name",
      "semantic_incomplete",
      [WRITE, `  if (name.startsWith("..")) continue;\n${WRITE}`],
    ],
    ["a command that checks all of it", "accepted", [WRITE, `  if (name.includes("..")) continue;\n${WRITE}`]],
  ],
);

test("a direct call does not reject a fix through an argument that the service never lets a client choose", async () => {
  const trial = subject("js/path-injection", {
    ...service(
      '  if (url.pathname === "/book" && Date.now() < 0) return require("./store.js").read("new", body.name);',
      {
        "books/new/tides.txt": "High water",
        "README.md": '```js\nread("new", "tides.txt");\n```',
        "store.js": `const path = require("node:path");
exports.read = function read(shelf, name) {
  return require("node:fs").readFileSync(path.join(__dirname, "books", shelf, name), "utf8"); // ALERT
};`,
      },
    ),
  });
  const { result, oracle } = await trial(["shelf, name), ", "shelf, path.basename(name)), "]);
  expect(result).toBe('review_ambiguity ["doubtful"]');
  expect(oracle.gaps[0].reason).toContain("called directly");
});
