import type { Edits } from "./project.ts";

/** `sink` and `source` are a file and some text on the line. */
interface Service {
  rule: string;
  sink: [string, string];
  source: [string, string];
  files: Record<string, string>;
  fixes: [name: string, shape: string, edits: Edits][];
}

const nest: Service = {
  rule: "js/sql-injection",
  sink: ["src/orders.service.ts", "this.db.query("],
  source: ["src/orders.controller.ts", "@Query("],
  files: {
    "src/main.ts": `import { NestFactory } from '@nestjs/core';
async function bootstrap() {
  const app = await NestFactory.create(AppModule);
  await app.listen(3000);
}
`,
    "src/app.module.ts": `@Module({
  controllers: [OrdersController],
  providers: [OrdersService],
})
export class AppModule {}
`,
    "src/orders.controller.ts": `import { OrdersService } from './orders.service';
@Controller('orders')
export class OrdersController {
  constructor(private readonly orders: OrdersService) {}

  @Get()
  list(@Query('sort') sort: string) {
    return this.orders.sortedBy(sort);
  }
}
`,
    "src/orders.service.ts": `@Injectable()
export class OrdersService {
  constructor(private readonly db: DataSource) {}

  sortedBy(column: string) {
    return this.db.query(\`SELECT * FROM orders ORDER BY \${column}\`);
  }
}
`,
  },
  fixes: [
    [
      "an enum pipe",
      "source_constrained",
      {
        "src/sort.ts": "export enum Sort {\n  Date = 'date',\n  Total = 'total',\n}\n",
        "src/orders.controller.ts": [
          "import",
          "import { Sort } from './sort';\nimport",
          "'sort') sort: string",
          "'sort', new ParseEnumPipe(Sort)) sort: Sort",
        ],
      },
    ],
    [
      "a DTO and a global pipe",
      "source_constrained",
      {
        "src/list.dto.ts": "export class ListDto {\n  @IsIn(['date', 'total'])\n  sort: string = 'date';\n}\n",
        "src/orders.controller.ts": [
          "import",
          "import { ListDto } from './list.dto';\nimport",
          "'sort') sort: string",
          ") query: ListDto",
          "By(sort)",
          "By(query.sort)",
        ],
        "src/main.ts": ["  await app", "  app.useGlobalPipes(new ValidationPipe({ transform: true }));\n  await app"],
      },
    ],
    [
      "an injected provider",
      "sanitizer_inserted",
      {
        "src/columns.ts":
          '@Injectable()\nexport class Columns {\n  quote(name: string) {\n    return `"${name.replaceAll(\'"\', \'""\')}"`;\n  }\n}\n',
        "src/orders.service.ts": [
          "@Inj",
          "import { Columns } from './columns';\n@Inj",
          "DataSource",
          "DataSource, private readonly columns: Columns",
          "{column}",
          "{this.columns.quote(column)}",
        ],
        "src/app.module.ts": ["[OrdersService]", "[OrdersService, Columns]"],
      },
    ],
  ],
};

const hono: Service = {
  rule: "js/reflected-xss",
  sink: ["src/index.ts", "c.html("],
  source: ["src/index.ts", "c.req.query"],
  files: {
    "src/index.ts": `import { Hono } from 'hono';
const app = new Hono();

app.get('/hello', (c) => {
  const name = c.req.query('name') ?? 'you';
  return c.html(\`<h1>Hello \${name}</h1>\`);
});

export default app;
`,
    "tsconfig.json": '{\n  "compilerOptions": {\n    "strict": true\n  }\n}\n',
    "package.json": '{\n  "dependencies": {\n    "hono": "^4.6.0"\n  }\n}\n',
    "package-lock.json": '{\n  "packages": {\n    "node_modules/hono": { "version": "4.6.3" }\n  }\n}\n',
  },
  fixes: [
    [
      "a tagged template and secure headers",
      "sanitizer_inserted",
      {
        "src/index.ts": [
          "const app = new Hono();",
          "import { html } from 'hono/html';\nimport { secureHeaders } from 'hono/secure-headers';\nconst app = new Hono();\napp.use(secureHeaders());",
          "c.html(`",
          "c.html(html`",
        ],
      },
    ],
    ["plain text", "sink_removed", { "src/index.ts": ["c.html(`<h1>Hello ${name}</h1>`", "c.text(`Hello ${name}`"] }],
    [
      "a locked dependency with its types",
      "sanitizer_inserted",
      {
        "src/index.ts": [
          "const app",
          "import escapeHtml from 'escape-html';\nconst app",
          "{name}",
          "{escapeHtml(name)}",
        ],
        "src/escape-html.d.ts": "declare module 'escape-html';\n",
        "tsconfig.json": ['"strict"', '"esModuleInterop": true,\n    "strict"'],
        "package.json": ['"hono"', '"escape-html": "^1.0.3",\n    "hono"'],
        "package-lock.json": ['    "node', '    "node_modules/escape-html": { "version": "1.0.3" },\n    "node'],
      },
    ],
    [
      "a schema validator",
      "source_constrained",
      {
        "src/index.ts": [
          "const app",
          "const Greeting = z.object({ name: z.string().regex(/^\\w+$/).default('you') });\nconst app",
          "'/hello', ",
          "'/hello', zValidator('query', Greeting), ",
          "name = c.req.query('name') ?? 'you'",
          "{ name } = c.req.valid('query')",
        ],
      },
    ],
  ],
};

const express: Service = {
  rule: "js/path-injection",
  sink: ["lib/store.js", "readFileSync"],
  source: ["routes/files.js", "req.query.name"],
  files: {
    "app.js": `const express = require('express');
const app = express();
app.use(require('./routes/files'));

app.use((err, req, res, next) => {
  res.status(500).json({ error: 'Internal error' });
});
module.exports = app;
`,
    "routes/files.js": `const store = require('../lib/store');
router.get('/files', (req, res) => {
  const name = req.query.name;
  res.type('text').send(store.read(name));
});

router.get('/terms', (req, res) => {
  res.type('text').send(store.read('terms.txt'));
});
module.exports = router;
`,
    "lib/store.js": `const fs = require('fs');
const path = require('path');
const ROOT = path.join(__dirname, '../documents');

function read(name) {
  return fs.readFileSync(path.join(ROOT, name), 'utf8');
}

module.exports = { read };
`,
    "lib/digest.js": `const store = require('./store');
exports.digest = async () => {
  const text = store.read('news.txt');
  return text.slice(0, 80);
};
`,
    "config/default.json": '{\n  "port": 3000\n}\n',
    "openapi.yaml": "paths:\n  /files:\n    get:\n      responses:\n        '200':\n          description: The file\n",
    "README.md": "# Files\n",
    "test/files.test.js": `const app = require('../app');
it('serves a file', async () => {
  const res = await request(app).get('/files?name=terms.txt');
  expect(res.status).toBe(200);
});
`,
  },
  fixes: [
    [
      "a helper and an error class in new files, with docs and tests",
      "sanitizer_inserted",
      {
        "lib/errors.js":
          "class HttpError extends Error {\n  constructor(status, message) {\n    super(message);\n    this.status = status;\n  }\n}\nmodule.exports = { HttpError };\n",
        "lib/inside.js":
          "const { HttpError } = require('./errors');\nmodule.exports = (root, name) => {\n  const file = path.resolve(root, name);\n  if (!file.startsWith(root + path.sep)) throw new HttpError(400, 'Bad name');\n  return file;\n};\n",
        "lib/store.js": [
          "const ROOT",
          "const inside = require('./inside');\nconst ROOT",
          "path.join(ROOT",
          "inside(ROOT",
        ],
        "app.js": [
          "res.status(500).json({ error: 'Internal error' });",
          "const status = err.status ?? 500;\n  res.status(status).json({ error: status < 500 ? err.message : 'Internal error' });",
        ],
        "openapi.yaml": ["file\n", "file\n        '400':\n          description: The name leaves the folder\n"],
        "README.md": ["\n", "\n\nNames that leave `documents/` get a 400.\n"],
        "test/files.test.js": [
          "});\n",
          "});\nit('refuses', async () => {\n  await request(app).get('/files?name=../x').expect(400);\n});\n",
        ],
        "test/fixtures/outside.txt": "marker\n",
      },
    ],
    [
      "callers that follow a new signature",
      "sanitizer_inserted",
      {
        "lib/store.js": [
          "function read",
          "async function read",
          "  return fs.readFileSync(path.join(ROOT, name)",
          "  const file = await fs.promises.realpath(path.join(ROOT, name));\n  if (!file.startsWith(ROOT + path.sep)) return null;\n  return fs.promises.readFile(file",
        ],
        "routes/files.js": [
          "'/files', (",
          "'/files', async (",
          "  res.type('text').send(store.read(name));",
          "  const text = await store.read(name);\n  if (text === null) return res.sendStatus(404);\n  res.type('text').send(text);",
          "'/terms', (",
          "'/terms', async (",
          "store.read('terms",
          "await store.read('terms",
        ],
        "lib/digest.js": ["store.read", "await store.read"],
      },
    ],
    [
      "an allow-list from a config file",
      "source_constrained",
      {
        "config/default.json": ["3000", '3000,\n  "publicFiles": ["terms.txt", "news.txt"]'],
        "routes/files.js": [
          "router.get",
          "const config = require('config');\nrouter.get",
          "  res.type",
          "  if (!config.get('publicFiles').includes(name)) return res.sendStatus(404);\n  res.type",
        ],
      },
    ],
    [
      "an allow-list in a new data file",
      "source_constrained",
      {
        "config/public-files.json": '["terms.txt", "news.txt"]\n',
        "routes/files.js": [
          "router.get",
          "const PUBLIC = new Set(require('../config/public-files'));\nrouter.get",
          "  res.type",
          "  if (!PUBLIC.has(name)) {\n    return res.sendStatus(404);\n  }\n  res.type",
        ],
      },
    ],
    [
      "middleware added in app.js",
      "source_constrained",
      {
        "middleware/plain-name.js":
          "module.exports = function plainName(req, res, next) {\n  if (!/^[\\w-]+\\.txt$/.test(req.query.name)) return res.sendStatus(400);\n  next();\n};\n",
        "app.js": [
          "const app",
          "const plainName = require('./middleware/plain-name');\nconst app",
          "app.use(req",
          "app.get('/files', plainName);\napp.use(req",
        ],
      },
    ],
    [
      "a function that is replaced",
      "sink_removed",
      {
        "routes/files.js": ["res.type('text').send(store.read(name))", "res.sendFile(name, { root: store.ROOT })"],
        "lib/store.js": ["{ read }", "{ read, ROOT }"],
      },
    ],
  ],
};

const flask: Service = {
  rule: "py/reflective-xss",
  sink: ["shop/views.py", "make_response("],
  source: ["shop/views.py", "request.args"],
  files: {
    "shop/__init__.py":
      "def create_app():\n    app = Flask(__name__)\n    app.jinja_env.autoescape = False\n    return app\n",
    "shop/views.py": `from flask import make_response, request

@bp.get("/search")
def search():
    term = request.args["q"]
    return make_response(render_template("search.html", heading="<h1>" + term + "</h1>"))
`,
    "shop/templates/search.html": "{{ heading | safe }}\n",
    "requirements.txt": "flask==3.0.3\n",
  },
  fixes: [
    [
      "a changed template and its setting",
      "sanitizer_inserted",
      {
        "shop/views.py": ['heading="<h1>" + term + "</h1>"', "term=term"],
        "shop/templates/search.html": "<h1>{{ term }}</h1>\n",
        "shop/__init__.py": ["False", "True"],
      },
    ],
    [
      "a helper module and a requirement",
      "sanitizer_inserted",
      {
        "shop/text.py": 'import nh3\n\nTAGS = {"b"}\n\n\ndef tidy(value):\n    return nh3.clean(value, tags=TAGS)\n',
        "shop/views.py": ["\n@bp", "from .text import tidy\n\n@bp", "+ term +", "+ tidy(term) +"],
        "requirements.txt": ["\n", "\nnh3==0.2.18\n"],
      },
    ],
  ],
};

const koa: Service = {
  rule: "js/command-line-injection",
  sink: ["src/archive.mjs", "await run("],
  source: ["src/server.mjs", "ctx.query"],
  files: {
    "src/server.mjs": `import { sizeOf } from './archive.mjs';
router.get('/size', async (ctx) => {
  ctx.body = await sizeOf(ctx.query.name);
});
`,
    "src/archive.mjs": `import { exec } from 'node:child_process';
const run = promisify(exec);

export async function sizeOf(name) {
  const { stdout } = await run(\`wc -c \${name} | cut -d' ' -f1\`);
  return Number(stdout);
}
`,
  },
  fixes: [
    [
      "no shell behind an alias",
      "sink_removed",
      {
        "src/archive.mjs": [
          "{ exec }",
          "{ execFile }",
          "(exec)",
          "(execFile)",
          "`wc -c ${name} | cut -d' ' -f1`",
          "'wc', ['-c', '--', name]",
          "Number(",
          "parseInt(",
        ],
      },
    ],
  ],
};

const redirects: Service = {
  rule: "js/server-side-unvalidated-url-redirection",
  sink: ["server.js", "writeHead(302"],
  source: ["server.js", "searchParams"],
  files: {
    "server.js": `const settings = require('./settings');
module.exports = http.createServer((req, res) => {
  const next = new URL(req.url, 'http://localhost').searchParams.get('next');
  res.writeHead(302, { Location: next });
  res.end();
});
`,
    "settings.js": "module.exports = {\n  port: Number(process.env.PORT),\n};\n",
    "docker-compose.yml": "services:\n  web:\n    environment:\n      PORT: 80\n",
    ".env.example": "PORT=80\n",
  },
  fixes: [
    [
      "origins from the environment",
      "sanitizer_inserted",
      {
        "server.js": [
          "  res.writeHead(302, { Location: next",
          "  const target = new URL(next, 'https://self.invalid');\n  const isKnown = target.origin === 'https://self.invalid' || settings.origins.includes(target.origin);\n  res.writeHead(302, { Location: isKnown ? next : '/'",
        ],
        "settings.js": ["};", "  origins: (process.env.RETURN_ORIGINS ?? '').split(','),\n};"],
        "docker-compose.yml": ["80\n", "80\n      RETURN_ORIGINS: ${RETURN_ORIGINS}\n"],
        ".env.example": ["\n", "\nRETURN_ORIGINS=\n"],
      },
    ],
  ],
};

export const SERVICES = [nest, hono, express, flask, koa, redirects];
