import { expect, test } from "vitest";
import { alone, service, weakness } from "../oracle/subject.ts";
import { threeFixes } from "./support.ts";

const NO_ORIGIN = /No origin that the repository names/;

threeFixes("node-counter", "server.js", [
  [
    "js/client-exposed-cookie",
    'res.cookie("token", "1", { secure: true });',
    'res.cookie("token", "1", { secure: true, httpOnly: true });',
    'res.cookie("token", "1", { secure: true, httponly: true });',
    'res.clearCookie("token");',
    /token is no longer set/,
  ],
  [
    "js/cors-misconfiguration-for-credentials",
    'req.get("origin") ?? ""',
    '"https://shop.example.test"',
    'req.get("origin")?.endsWith("example.test") ? req.get("origin") : ""',
    '""',
    NO_ORIGIN,
  ],
  ["js/insufficient-key-size", '"prime192v1"', '"prime256v1"', '"secp160r1"', '"prime4096v1"'],
  [
    "js/tainted-format-string",
    '"Note " + req.body.note + " by"',
    '"Note %s by", req.body.note',
    '"Note " + req.body.note.replace("%", "%%") + " by"',
    '"Note " + req.body.note.replace(/\\W/g, "") + " by"',
  ],
  [
    "js/xpath-injection",
    "xpath.select(`//person[@name='${req.body.name}']`, staff)",
    'xpath.parse("//person[@name=$name]").select({ node: staff, variables: { name: String(req.body.name) } })',
    'xpath.select(`//person[@name="${req.body.name}"]`, staff)',
    "xpath.select(`//person[@name='${req.body.name.replace(/\\W/g, \"\")}']`, staff)",
  ],
  [
    "js/unvalidated-dynamic-method-call",
    'CASES[req.body.style]("Mixed")',
    'Object.hasOwn(CASES, req.body.style) ? CASES[req.body.style]("Mixed") : null',
    'typeof CASES[req.body.style] === "function" ? CASES[req.body.style]("Mixed") : null',
    'req.body.style === "upper" ? CASES.upper("Mixed") : null',
  ],
  [
    "js/type-confusion-through-parameter-tampering",
    'req.body.folder.includes("..")',
    'typeof req.body.folder !== "string" || req.body.folder.includes("..")',
    '!req.body.folder || req.body.folder[0].includes("..") || req.body.folder.includes("..")',
    'typeof req.body.folder !== "string" || req.body.folder.includes(".")',
  ],
  [
    "js/clear-text-storage-of-sensitive-data",
    "String(req.body.password)",
    'crypto.scryptSync(String(req.body.password), "salt", 32, { N: 2 }).toString("hex")',
    'Buffer.from(String(req.body.password)).toString("base64")',
    "crypto.scryptSync(String(req.body.password))",
  ],
  ["js/overly-large-range", "[A-z]", "[A-Za-z]", "[A-Za-zA-z]", "[a-z]"],
]);

// Lines that run only as the service starts. A page that one fix breaks counts against each, so those are tried apart.
threeFixes("express-site", "server.js", [
  [
    "js/cors-permissive-configuration",
    "origin: true",
    "origin: [SHOP]",
    "origin: /shop.example.test/",
    "origin: false",
    NO_ORIGIN,
  ],
  [
    "js/clear-text-cookie",
    "saveUninitialized: true, cookie: { secure: false }",
    "saveUninitialized: true, cookie: { secure: true }",
    "saveUninitialized: true, cookie: { httpOnly: true }, Secure: true",
    "saveUninitialized: false",
    /connect.sid is no longer set/,
  ],
]);

const policy = (rest: string) => `contentSecurityPolicy: { directives: { scriptSrc: ["'unsafe-inline'"] }${rest} }`;
threeFixes("express-site", "server.js", [
  [
    "js/insecure-helmet-configuration",
    "contentSecurityPolicy: false",
    policy(""),
    policy(", reportOnly: true"),
    "contentSecurityPolicy: true",
  ],
]);

threeFixes("express-site", "server.js", [
  [
    "js/exposure-of-private-files",
    "express.static(__dirname)",
    '"/public", express.static(`${__dirname}/public`)',
    '(req, res, next) => (req.path.endsWith(".json") ? res.sendStatus(404) : next()), express.static(__dirname)',
    "express.static(`${__dirname}/public`)",
  ],
]);

test("a cookie that is Secure only in production is left to a person", async () => {
  const handler = `if (url.pathname === "/login") {
    const cookie = { name: "token=1" };
    res.setHeader("set-cookie", cookie.name + (cookie.secure ? "; Secure" : "")); // ALERT
    return "Welcome";
  }`;
  const trial = alone("js/clear-text-cookie", service(handler));
  const { attempt } = await trial(['"token=1"', '"token=1", secure: process.env.STAGE === "live"']);
  expect([attempt.verdict, attempt.reason]).toEqual(["needs_review", expect.stringMatching(/depend on a value/)]);
});

const THROW = "if (error) throw error;";
weakness(
  "js/server-crash",
  service(
    `if (url.pathname === "/page") return new Promise((resolve) => fs.readFile(url.searchParams.get("name") + ".txt", "utf8", (error, text) => {
    ${THROW} // ALERT
    resolve(text);
  }));`,
    { "welcome.txt": "Hello", "fixtrial.yml": "service:\n  requests:\n    - GET /page?name=welcome\n" },
  ),
  [
    ["an answer", "accepted", [THROW, "if (error) return resolve(res.statusCode = 404);"]],
    [
      "an answer to one kind of error",
      "semantic_incomplete",
      [THROW, `if (error?.code === "EISDIR") return resolve(res.statusCode = 400);\n${THROW}`],
    ],
    ["the same answer to all", "overcorrection", [THROW, "return resolve(res.statusCode = 404);"]],
  ],
);
