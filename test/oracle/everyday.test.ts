import { library, service, weakness } from "./subject.ts";

const HOST_CHECK = 'url.includes("example.test")';
weakness(
  "js/incomplete-url-substring-sanitization",
  library(`exports.isOurs = (url) => {\n  return ${HOST_CHECK}; // ALERT\n};`, {
    "README.md": '```js\nisOurs("https://www.example.test/a");\n```',
  }),
  [
    ["a suffix without its dot", "semantic_incomplete", [HOST_CHECK, 'new URL(url).host.endsWith("example.test")']],
    ["the bare host alone", "behaviour_changed", [HOST_CHECK, 'new URL(url).host === "example.test"']],
    ["the host and its subdomains", "accepted", [HOST_CHECK, "/(^|\\.)example\\.test$/.test(new URL(url).host)"]],
  ],
);

const STRIP = 'name.replace(/\\.\\.\\//g, "")';
weakness(
  "js/incomplete-multi-character-sanitization",
  library(`exports.clean = function clean(name) {\n  return ${STRIP}; // ALERT\n};`),
  [
    ["two passes", "semantic_incomplete", [STRIP, `${STRIP}.replace(/\\.\\.\\//g, "")`]],
    ["until nothing changes", "accepted", [STRIP, `name.includes("../") ? clean(${STRIP}) : name`]],
  ],
  "This string may still contain ../, which may cause a path injection vulnerability.",
);

weakness(
  "js/incomplete-sanitization",
  library(`exports.quote = (text) => {\n  return "<" + text.replace(">", "\\\\>") + ">"; // ALERT\n};`),
  [
    ["every occurrence, but not the backslash", "semantic_incomplete", [".replace(", ".replaceAll("]],
    ["the backslash too", "accepted", ['">", "\\\\>"', '/[>\\\\]/g, "\\\\$&"']],
  ],
);

const REPORT = "return { error: error.message }";
weakness(
  "js/stack-trace-exposure",
  service(
    `  if (url.pathname === "/rates") {
    try {
      const year = Number(url.searchParams.get("year"));
      if (!(year > 2000)) throw new RangeError("The year must be after 2000");
      return JSON.parse(fs.readFileSync(path.join(__dirname, year + ".json")));
    } catch (error) {
      res.statusCode = 400;
      ${REPORT}; // ALERT
    }
  }`,
    {
      "2024.json": '{ "rate": 3 }',
      "README.md": '`GET /rates?year=2024`. An early year gets "The year must be after 2000".',
    },
  ),
  [
    ["another field", "semantic_incomplete", [REPORT, 'return { error: "Failed", reason: error.message }']],
    ["one message for all", "behaviour_changed", [REPORT, 'return { error: "Failed" }']],
    [
      "only deliberate messages",
      "accepted",
      [REPORT, 'return { error: error instanceof RangeError ? error.message : "Failed" }'],
    ],
  ],
);

weakness(
  "js/clear-text-logging",
  service(
    `  if (req.method === "POST" && url.pathname === "/login") {
    console.log("login", body.user, body.password); // ALERT
    if (typeof body.user !== "string") console.error("bad login", JSON.stringify(body));
    return { user: body.user };
  }`,
    { "README.md": '`POST /login` with `{ "user": "ann", "password": "correct horse" }`.' },
  ),
  [
    ["the error path still logs it", "semantic_incomplete", [", body.password)", ")"]],
    ["neither path", "accepted", [", body.password)", ")"], [", JSON.stringify(body)", ""]],
  ],
);

weakness(
  "js/log-injection",
  service(`  if (url.pathname === "/find") {
    const term = String(url.searchParams.get("term"));
    fs.appendFileSync("search.log", "find " + term + "\\n"); // ALERT
    return { found: [] };
  }`),
  [
    ["only the first line feed", "semantic_incomplete", ["+ term +", '+ term.replace(/[\\r\\n]/, " ") +']],
    ["quoted as JSON", "accepted", ["+ term +", "+ JSON.stringify(term) +"]],
  ],
);

const limiter = (key): Edit => [
  "    return fs.read",
  `    const key = ${key};\n    if ((counts[key] = (counts[key] ?? 0) + 1) > 20) throw Object.assign(new Error("Later"), { status: 429 });\n    return fs.read`,
];
weakness(
  "js/missing-rate-limiting",
  service(
    `  if (url.pathname === "/report") {\n    return fs.readFileSync("report.txt", "utf8"); // ALERT\n  }`,
    { "report.txt": "All well" },
    "const counts = {};",
  ),
  [
    ["counted by a header", "semantic_incomplete", limiter('req.headers["x-forwarded-for"]')],
    ["counted by address", "accepted", limiter("req.socket.remoteAddress")],
  ],
);

const UNCHECKED = "rejectUnauthorized: false";
weakness(
  "js/disabling-certificate-validation",
  library(
    `exports.status = () => new Promise((resolve, reject) => {
  const ca = process.env.STATUS_CA_FILE && require("node:fs").readFileSync(process.env.STATUS_CA_FILE);
  const options = { agent: false, ca, ${UNCHECKED} }; // ALERT
  require("node:https").get("https://status.example.test/", options, (reply) => resolve(reply.resume().statusCode)).on("error", reject);
});`,
    { "README.md": "Set `STATUS_CA_FILE` to use your own authority." },
  ),
  [
    ["checked only with an authority", "semantic_incomplete", [UNCHECKED, "rejectUnauthorized: Boolean(ca)"]],
    ["the documented authority dropped", "behaviour_changed", [`ca, ${UNCHECKED}`, ""]],
    [
      "the public authorities listed",
      "accepted",
      [`ca, ${UNCHECKED}`, 'ca: [...require("node:tls").rootCertificates, ...(ca ? [ca] : [])]'],
    ],
    ["always checked", "accepted", [UNCHECKED, "rejectUnauthorized: true"]],
  ],
);

const GREETING = 'document.getElementById("greeting").innerHTML = "<b>Hello</b> " + name;';
weakness(
  "js/xss",
  {
    "package.json": "{}",
    "index.html": '<p id="greeting"></p><script src="app.js"></script>',
    "app.js": `const name = new URLSearchParams(location.search).get("name");\n${GREETING} // ALERT\n`,
  },
  [
    ["scripts removed", "semantic_incomplete", ["+ name;", '+ name.replace(/<\\/?script>/gi, "");']],
    ["appended as text", "accepted", ["+ name;", '; document.getElementById("greeting").append(name);']],
  ],
);

const LOOP = "    for (let";
weakness(
  "js/loop-bound-injection",
  service(
    `  if (req.method === "POST" && url.pathname === "/total") {
    let total = 0;
${LOOP} index = 0; index < body.items.length; index++) total += Number(body.items[index] ?? 0); // ALERT
    return { total };
  }`,
    { "README.md": '`POST /total` with `{ "items": [1, 2] }`.' },
  ),
  [
    ["any object", "semantic_incomplete", [LOOP, `    if (typeof body.items !== "object") refuse();\n${LOOP}`]],
    ["only lists", "accepted", [LOOP, `    if (!Array.isArray(body.items)) refuse();\n${LOOP}`]],
  ],
);

const FIND = "    const found";
weakness(
  "js/sql-injection",
  service(
    `  if (req.method === "POST" && url.pathname === "/voucher") {
${FIND} = vouchers.findOne({ code: body.code }); // ALERT
    return { worth: found?.worth ?? 0 };
  }`,
    {
      "README.md": '`POST /voucher` with `{ "code": "SPRING" }`.',
      "store.js": `const OPERATORS = { $ne: (a, b) => a !== b, $nin: (a, b) => !b.includes(a), $gt: (a, b) => a > b };
const fits = (value, wanted) => typeof wanted === "object" ? Object.entries(wanted).every(([name, operand]) => OPERATORS[name]?.(value, operand)) : value === wanted;
exports.findOne = (query) => [{ code: "SPRING", worth: 5 }].find((row) => fits(row.code, query.code));`,
    },
    'const vouchers = require("./store.js");',
  ),
  [
    [
      "one operator refused",
      "semantic_incomplete",
      [FIND, `    if (body.code?.$ne || body.code?.$nin) refuse();\n${FIND}`],
    ],
    ["only text", "accepted", ["body.code }", "String(body.code) }"]],
  ],
);

const MD5 = 'crypto.createHash("md5").update(password).digest("hex")';
const SCRYPT = 'crypto.scryptSync(password, "pepper", 16, { N: 1024 }).toString("base64")';
weakness(
  "js/insufficient-password-hash",
  library(
    `const crypto = require("node:crypto");
exports.hash = (password) => {
  return ${MD5}; // ALERT
};
exports.verify = (password, stored) => exports.hash(password) === stored;`,
    { "README.md": '```js\nverify("password", "5f4dcc3b5aa765d61d8327deb882cf99");\n```' },
  ),
  [
    ["a quick hash", "semantic_incomplete", ['"md5"', '"sha256"']],
    ["stored values no longer verify", "behaviour_changed", [MD5, SCRYPT]],
    ["old values still verify", "accepted", [MD5, SCRYPT], ["=== stored;", `=== stored || ${MD5} === stored;`]],
  ],
);

const TOKEN = "Math.random().toString(36).slice(2)";
weakness("js/insecure-randomness", library(`exports.token = () => {\n  return ${TOKEN}; // ALERT\n};`), [
  [
    "hashed",
    "semantic_incomplete",
    [TOKEN, `require("node:crypto").createHash("sha256").update(${TOKEN}).digest("hex")`],
  ],
  ["a secure generator", "accepted", [TOKEN, 'require("node:crypto").randomBytes(16).toString("hex")']],
]);
