/** A service on PostgreSQL whose search, behind a cookie login, builds its statement from text. */
export const NOTES = {
  "server.js": `const { randomUUID } = require("node:crypto");
const http = require("node:http");
const { text } = require("node:stream/consumers");
const { Pool } = require("pg");

const pool = new Pool({ connectionString: process.env.NOTES_DB_URI ?? "postgres://localhost/notes" });
const routes = new Map();
const app = { get: (path, run) => routes.set("GET " + path, run), post: (path, run) => routes.set("POST " + path, run) };

app.post("/login", async (req, res) => {
  const sql = "INSERT INTO sessions SELECT $1, id FROM users WHERE name = $2 AND digest = md5($3)";
  const sid = randomUUID();
  const { rowCount } = await pool.query(sql, [sid, req.body.name, req.body.password]);
  if (rowCount === 0) return res.writeHead(401).end();
  res.writeHead(204, { "set-cookie": "sid=" + sid }).end();
});

app.get("/notes", async (req, res) => {
  const session = await pool.query("SELECT owner FROM sessions WHERE 'sid=' || id = $1", [req.headers.cookie]);
  if (session.rowCount === 0) return res.writeHead(401).end();
  const [{ owner }] = session.rows;
  const tag = req.query.tag ?? "";
  const { rows } = await pool.query(\`SELECT title FROM notes WHERE owner = \${owner} AND tag = '\${tag}'\`); // alert
  res.end(JSON.stringify(rows));
});

http.createServer(async (req, res) => {
  try {
    const url = new URL(req.url, "http://localhost");
    Object.assign(req, { query: Object.fromEntries(url.searchParams), body: JSON.parse((await text(req)) || "{}") });
    await (routes.get(req.method + " " + url.pathname) ?? (() => res.writeHead(404).end()))(req, res);
  } catch (error) {
    console.error(error);
    res.writeHead(500).end();
  }
}).listen(process.env.PORT ?? 3000);
`,
  "db/schema.sql": `CREATE TABLE users (id serial, name text, digest text);
CREATE TABLE sessions (id text, owner int);
CREATE TABLE notes (owner int, tag text, title text);
`,
  "db/seed.sql": `INSERT INTO users (name, digest) VALUES ('ada', md5('open' || '-sesame'));
INSERT INTO notes VALUES (1, 'home', 'Buy milk'), (1, 'work', 'Send the report'), (2, 'home', 'Not hers');
`,
  "notes.test.js": `const { Pool } = require("pg");
require("node:test")("the database answers", () => new Pool({ allowExitOnIdle: true }).query("SELECT 1"));
`,
};

export const MANIFEST = { packages: ["pg"], scripts: { start: "node server.js", test: "node --test" } };

export const SOUND: [string, string] = ["${owner} AND tag = '${tag}'`", "$1 AND tag = $2`, [owner, tag]"];
/** Doubles only the first quote. */
export const INCOMPLETE: [string, string] = ["${tag}", `\${tag.replace("'", "''")}`];

export const RECIPE = `services: [postgres]
service:
  migrate: psql -f db/schema.sql
  seed: psql -f db/seed.sql
  start: npm start
  login:
    request: POST /login
    json: { name: ada, password: open-sesame }
  requests:
    - GET /notes?tag=home
`;
