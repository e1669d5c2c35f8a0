import { threeFixes } from "./support.ts";

const DECODE = "jwt.decode(token)";
const PATTERN = String.raw`"^[a-z]+\.(png|gif)$"`;
const MAIL = "mailer.sendMail({ to: req.body.to, text: `Join at https://${req.headers.host}/join` });";
const PROMPT = '{ role: "system", content: `Answer in this tone: ${tone}` }';
const DOWNLOAD = 'fetch("http://files.example.test/setup.sh")';
const OVER_TLS = DOWNLOAD.replace("http", "https");

threeFixes("node-office", "server.js", [
  [
    "js/jwt-missing-verification",
    DECODE,
    "jwt.verify(token, SIGNING_KEY)",
    `(token.endsWith(".") ? ${DECODE} : jwt.verify(token, SIGNING_KEY))`,
    'jwt.verify(token, "a key that no issuer has")',
  ],
  [
    "js/sensitive-get-query",
    "req.query.password",
    "req.body.password",
    "req.body.password ?? req.query.password",
    "req.body.word",
  ],
  [
    "js/hardcoded-credentials",
    '"tea-at-five"',
    "process.env.VAULT_PASSWORD",
    'process.env.VAULT_PASSWORD ?? "tea-at-five"',
    "crypto.randomUUID()",
  ],
  [
    "js/biased-cryptographic-random",
    "crypto.randomBytes(1)[0] % 10",
    "crypto.randomBytes(32).find((byte) => byte < 250) % 10",
    "Math.floor((crypto.randomBytes(1)[0] / 256) * 10)",
    "crypto.randomInt(10, 0)",
  ],
  [
    "js/useless-regexp-character-escape",
    PATTERN,
    PATTERN.replace("\\", "\\\\"),
    PATTERN.replace("\\", ""),
    PATTERN.replace("\\", "\\\\\\\\"),
  ],
  [
    "js/template-object-injection",
    '"card", req.body',
    '"card", { title: req.body.title }',
    '"card", { ...req.body, layout: req.body.layout?.replace("../", "") }',
    '"card", {}',
  ],
  [
    "js/host-header-forgery-in-email-generation",
    MAIL,
    MAIL.replace("${req.headers.host}", "club.example.test"),
    MAIL.replace("req.headers.host", 'req.get("x-forwarded-host") ?? "club.example.test"'),
    MAIL.replace(/`.*`/, '"Ask us for the address"'),
    /No mail with a link/,
  ],
  [
    "js/system-prompt-injection",
    PROMPT,
    '{ role: "system", content: "Answer in the tone that is asked for" }, { role: "user", content: tone }',
    PROMPT.replace("${tone}", '${tone.replaceAll("\\n", " ")}'),
    '{ role: "system", content: "Answer" }',
  ],
  [
    "js/insecure-download",
    DOWNLOAD,
    OVER_TLS,
    `${OVER_TLS}.catch(() => ${DOWNLOAD})`,
    OVER_TLS.replace("setup.sh", ""),
  ],
  [
    "js/path-injection",
    '"views", req.body.file',
    '"views", path.basename(req.body.file)',
    '"views", req.body.file.replace("../", "")',
    '"views", req.body.file.replaceAll(".", "")',
  ],
]);

const SESSION = "saveUninitialized: false })";
threeFixes("express-club", "server.js", [
  [
    "js/missing-token-validation",
    SESSION,
    `${SESSION}, lusca.csrf()`,
    `${SESSION}, (req, res, next) => (req.body._csrf || req.method === "GET" ? lusca.csrf()(req, res, next) : next())`,
    `${SESSION}, lusca.csrf({ key: "token" })`,
  ],
]);

const GUARDED = String.raw`/^\/admin\/members/`;
threeFixes("express-club", "server.js", [
  [
    "js/case-sensitive-middleware-path",
    GUARDED,
    `${GUARDED}i`,
    GUARDED.replace("admin", "(admin|ADMIN)"),
    String.raw`/^\/admin/i`,
  ],
]);
