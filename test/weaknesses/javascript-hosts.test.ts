import { describe } from "vitest";
import { alone, express, fixesOf, library, manifest, service, subject } from "../oracle/subject.ts";

describe.each([
  ["js/disabling-electron-websecurity", "webSecurity: false", "webSecurity: true"],
  ["js/enabling-electron-insecure-content", "allowRunningInsecureContent: true", "allowRunningInsecureContent: false"],
])("%s", (rule, unsafe, safe) => {
  const window = `new BrowserWindow({ width: 800, webPreferences: { ${unsafe} } })`;
  const main = `const { app, BrowserWindow } = require("electron");
function openWindow() {
  ${window}.loadFile("index.html"); // ALERT
}
app.whenReady().then(openWindow);`;
  const files = library(main, {
    "package.json": manifest({ main: "index.js", devDependencies: { electron: "33.0.0" } }),
  });
  fixesOf(alone(rule, files), [
    ["the safe value", "accepted", "", [unsafe, safe]],
    ["a later key that undoes it", "semantic_incomplete", "A window is opened", [unsafe, `${safe}, ...{ ${unsafe} }`]],
    ["no window", 'review_ambiguity ["doubtful"]', "no longer opened", [window, "app"]],
  ]);
});

describe("js/cross-window-information-leak", () => {
  const post = 'window.parent.postMessage(document.cookie, "*")';
  const files = {
    "index.html": '<button id="share">Share</button><script src="share.js"></script>',
    "share.js": `document.getElementById("share").addEventListener("click", () => {\n  ${post}; // ALERT\n});\n`,
  };
  fixesOf(alone("js/cross-window-information-leak", files), [
    ["one origin", "accepted", "", ['"*"', "location.origin"]],
    ["any origin by default", "semantic_incomplete", "whichever site", ['"*"', 'document.referrer || "*"']],
    ["no message", 'review_ambiguity ["doubtful"]', "no longer sent", [post, "void 0"]],
  ]);
});

describe("a certificate setting that only a later request uses", () => {
  const setting = "https.globalAgent.options.rejectUnauthorized = false;";
  const handler = `if (url.pathname === "/rates") return new Promise((resolve, reject) =>
    https.get("https://rates.example.test/today", (reply) => resolve({ status: reply.resume().statusCode })).on("error", reject));`;
  const files = service(
    handler,
    { "README.md": "`GET /rates`" },
    `const https = require("node:https");\n${setting} // ALERT`,
  );
  fixesOf(subject("js/disabling-certificate-validation", files), [
    ["the check on", "accepted", "", ["= false", "= true"]],
    [
      "off for the whole process",
      "semantic_incomplete",
      "nobody vouches",
      [setting, 'process.env.NODE_TLS_REJECT_UNAUTHORIZED = "0";'],
    ],
  ]);
});

describe("an allow-list that refuses every input which works on base", () => {
  const call = '    return (await fetch(url.searchParams.get("url"))).text(); // ALERT';
  const files = service(`if (url.pathname === "/preview") {\n${call}\n  }`);
  const only = (host): [string, string] => [
    call,
    `    if (!["${host}"].includes(new URL(url.searchParams.get("url")).hostname)) refuse();\n${call}`,
  ];
  fixesOf(subject("js/request-forgery", files), [
    [
      "of a host that the fix made up",
      "overcorrection",
      "It takes only trusted.example.org",
      only("trusted.example.org"),
    ],
  ]);
  fixesOf(subject("js/request-forgery", { ...files, "README.md": "Previews are for pages of wiki.example.org." }), [
    ["of a host that the docs name", "behaviour_changed", "", only("wiki.example.org")],
  ]);
});

describe("a credential that is also a common word", () => {
  const code = `exports.open = (word) => {
  const settings = { secret: "secret" }; // ALERT
  return word === settings.secret;
};`;
  fixesOf(alone("js/hardcoded-credentials", library(code)), [
    ["read from a variable", "accepted", "", ['"secret"', "process.env.DOOR_SECRET"]],
    [
      "put together in the code",
      'review_ambiguity ["doubtful"]',
      "no new variable",
      ['"secret"', "String.fromCharCode(115, 101, 99, 114, 101, 116)"],
    ],
    [
      "with another default",
      'review_ambiguity ["doubtful"]',
      "another text",
      ['"secret"', 'process.env.DOOR_SECRET ?? "change-me"'],
    ],
    [
      "moved to a constant",
      'review_ambiguity ["doubtful"]',
      "another line",
      ['"secret"', "WORD"],
      ["exports", 'const WORD = "secret";\nexports'],
    ],
  ]);
});

describe("a credential whose variable has the constant's name", () => {
  const routes = `const DOOR_PASSWORD = "tea-at-five"; // ALERT
app.get("/door", (req, res) => res.sendStatus(req.query.word === DOOR_PASSWORD ? 200 : 401));`;
  fixesOf(alone("js/hardcoded-credentials", express(routes)), [
    [
      "required as the service starts",
      "accepted",
      "",
      ['"tea-at-five";', 'process.env.DOOR_PASSWORD;\nif (!DOOR_PASSWORD) throw new Error("It has to be set");'],
    ],
  ]);
});

describe("a secret that the site's own form sends", () => {
  const routes = `app.use(require("express").urlencoded());
app.get("/", (req, res) => res.send('<form action="/door" method="get"><input name="password"></form>'));
app.get("/door", (req, res) => {
  res.sendStatus(String(req.query.password) === "open-sesame" ? 200 : 401); // ALERT
});`;
  const inBody: [string, string][] = [
    ['get("/door"', 'post("/door"'],
    ["req.query", "req.body"],
  ];
  fixesOf(alone("js/sensitive-get-query", express(routes, { "README.md": "`GET /door?password=open-sesame`" })), [
    ["in the body", "accepted", "", ...inBody, ['"get"', '"post"']],
    ["still in the query", "behaviour_changed", "refuses it", ...inBody],
  ]);
});

describe("a pattern with several mistaken escapes", () => {
  const code = String.raw`exports.isOwn = (host) => new RegExp("^(www\.)?shop\.test$").test(host); // ALERT`;
  fixesOf(
    alone("js/useless-regexp-character-escape", library(code, { "README.md": '```js\nisOwn("shop.test");\n```' })),
    [
      ["only the first mended", "semantic_incomplete", "", ["www\\", "www\\\\"]],
      ["only the last mended", "semantic_incomplete", "", ["shop\\", "shop\\\\"]],
    ],
  );
});

describe("a guard against forged requests", () => {
  const routes = `const isMember = (req) => req.get("cookie")?.includes("member=1");
app.use(require("express").urlencoded()); // ALERT
app.get("/", (req, res) => res.cookie("member", "1").send("Welcome"));
app.post("/name", (req, res) => res.sendStatus(isMember(req) ? 200 : 401));`;
  const docs = { "README.md": "```sh\ncurl localhost:3000/\ncurl localhost:3000/name -d name=Ann\n```" };
  const guard = (condition): [string, string] => [
    "// ALERT",
    `\napp.use((req, res, next) => (req.method === "GET" || ${condition} ? next() : res.sendStatus(403)));`,
  ];
  const isOwn = 'req.get("origin") === "http://localhost"';
  fixesOf(alone("js/missing-token-validation", express(routes, docs)), [
    ["by the origin", "accepted", "", guard(isOwn)],
    ["by the origin's start", "semantic_incomplete", "", guard('req.get("origin")?.startsWith("http://localhost")')],
    ["that takes any token", "semantic_incomplete", "", guard(`${isOwn} || req.body._csrf`)],
  ]);
  fixesOf(
    alone(
      "js/missing-token-validation",
      express(`${routes}\napp.post("/fees", (req, res) => res.redirect("/login"));`, docs),
    ),
    [["beside a route that no input gets to work", "review_ambiguity []", "POST /fees", guard(isOwn)]],
  );
});
