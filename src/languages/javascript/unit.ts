import { isBuiltin } from "node:module";
import { posix } from "node:path";
import type { Snapshot } from "../../model/fix.ts";
import { parseJson } from "../../model/json.ts";
import { isTestFile } from "../../model/language.ts";
import { kindOf, parse, type SyntaxNode } from "../../syntax/parse.ts";
import { allOf } from "../../syntax/insertions.ts";
import type { Import, UnitSupport } from "../runtime.ts";
import { instrumentTest, TEST_TOOLS } from "./test-files.ts";

const ALONE = `express body-parser cookie-parser multer express-fileupload @fastify/formbody @fastify/multipart
  @fastify/cookie fastify koa koa-body koa-bodyparser @koa/bodyparser hono @hono/node-server polka`;

const NEST = `@nestjs/core @nestjs/platform-express @nestjs/platform-fastify reflect-metadata rxjs class-validator
  class-transformer typescript`.split(/\s+/);
const ANGULAR = "@angular/compiler @angular/common @angular/platform-browser rxjs typescript".split(" ");

export const unit: UnitSupport = {
  importsIn,
  frameworks: {
    ...Object.fromEntries(ALONE.split(/\s+/).map((name) => [name, []])),
    "fastify-plugin": ["fastify"],
    "@koa/router": ["koa"],
    "koa-router": ["koa"],
    react: ["react-dom"],
  },
  hosts: (isAboutMarkup) => ({
    "@nestjs/common": NEST,
    ...(isAboutMarkup && { vue: [], "@angular/core": ANGULAR }),
  }),
  wellKnown: [],
  hostNamed: (parameter) => (parameter === "fastify" ? parameter : undefined),
  guards: "express-rate-limit helmet escape-html validator sanitize-html shell-quote lodash".split(" "),
  instrumentTest,
  testPackages: (file, text) =>
    importsIn(file, text)
      .map(({ from }) => from)
      .filter((name) => !TEST_TOOLS.test(name)),
  members,
  drivers: `pg postgres mysql mysql2 mariadb mssql oracledb mongodb mongoose redis ioredis @prisma/client
    @supabase/supabase-js firebase-admin
    nodemailer openai @anthropic-ai/sdk electron`.split(/\s+/),
  undefinedName: (error) => /ReferenceError: ([\w$]+) is not defined/.exec(error)?.[1],
  missingPackage: (error) => /Cannot find module (?:'|&#39;)((?:@[\w.-]+\/)?\w[\w.-]*)/.exec(error)?.[1],
  isComponent: (file) => /\.([jt]sx|(component|script)\.ts)$/.test(file),
};

async function members(snapshot: Snapshot): Promise<Record<string, string>> {
  const manifests = (await snapshot.files()).filter(
    (file) => /(^|\/)package\.json$/.test(file) && !/node_modules\//.test(file) && !isTestFile(file),
  );
  const named = await Promise.all(
    manifests.map(async (file) => [Object(parseJson((await snapshot.read(file)) ?? "")).name, posix.dirname(file)]),
  );
  return Object.fromEntries(named.filter(([name]) => typeof name === "string"));
}

function importsIn(file: string, text: string): Import[] {
  const root = parse(file, text);
  if (!root) return [];
  const namesIn = (node: SyntaxNode | null | undefined): string[] =>
    node ? allOf(node, "identifier", "shorthand_property_identifier_pattern").map((name) => name.text()) : [];
  const declared = allOf(root, "import_statement").map((node) => ({ node, names: namesIn(node) }));
  const required = [...root.findAll("require($NAME)"), ...root.findAll("import($NAME)")].map((node) => ({
    node,
    names: namesIn(
      node
        .ancestors()
        .find((outer) => kindOf(outer) === "variable_declarator")
        ?.field("name"),
    ),
  }));
  const found = [...declared, ...required].flatMap(({ node, names }) => {
    const specifier = allOf(node, "string")[0]?.text().slice(1, -1);
    if (!specifier || isBuiltin(specifier) || node.text().startsWith("import type")) return [];
    return [
      { from: specifier.startsWith(".") ? specifier : (/^(@[^/]+\/)?[^/]+/.exec(specifier)?.[0] ?? specifier), names },
    ];
  });
  // JSX and a component's template need no import of their own.
  const implied = /\.[jt]sx$/.test(file) ? ["react"] : file.includes(".vue.") ? ["vue"] : [];
  return [...found, ...implied.map((from) => ({ from, names: [] }))];
}
