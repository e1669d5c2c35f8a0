import { posix as path } from "node:path";
import { filesBelow } from "../../ecosystems/files.ts";
import { type Manifest, manifestOf } from "../../ecosystems/package-json.ts";
import { expand } from "../../ecosystems/package-scripts.ts";
import { quote } from "../../ecosystems/shell.ts";
import type { Snapshot } from "../../model/fix.ts";
import { languageOf } from "../../model/language.ts";
import { type Framework, indented, modelTest, type Phrases, type Sheet, usedBy } from "../dialect.ts";
import { HELPERS, STATE } from "./dialect-helpers.ts";

interface Runner {
  name: Framework["name"];
  program: string;
  command: string;
  /** The module that has the functions below, unless they are globals. */
  module?: string;
  hooks: [before: string, after: string];
  /** Starting a service takes longer than most frameworks allow. */
  patience: { first?: string; last?: string };
}

const NODE_TEST: Runner = {
  name: "node:test",
  program: "--test",
  command: "node --test",
  module: "node:test",
  hooks: ["before", "after"],
  patience: {},
};
const RUNNERS: Runner[] = [
  {
    name: "Vitest",
    program: "vitest",
    command: "vitest run",
    module: "vitest",
    hooks: ["beforeAll", "afterAll"],
    patience: { last: ", 60_000" },
  },
  {
    name: "Jest",
    program: "jest",
    command: "jest --runTestsByPath",
    hooks: ["beforeAll", "afterAll"],
    patience: { last: ", 60_000" },
  },
  {
    name: "Mocha",
    program: "mocha",
    command: "mocha --exit",
    hooks: ["before", "after"],
    patience: { first: "this.timeout(60_000);" },
  },
];

const BUILT_IN = {
  assert: "assert/strict",
  childProcess: "child_process",
  fs: "fs",
  http: "http",
  os: "os",
  path: "path",
  timers: "timers/promises",
  util: "util",
  vm: "vm",
};

/** The runner that the test script names, with a file that is placed and named like the project's other tests. */
export async function frameworkOf(base: Snapshot, directory: string): Promise<Framework> {
  const [manifest, files] = await Promise.all([manifestOf(base, directory), filesBelow(base, directory)]);
  const script = manifest.scripts.test ? expand(manifest.scripts, "test") : "";
  const runner = RUNNERS.find(({ program }) => script.includes(program)) ?? NODE_TEST;
  const code = files.filter((file) => languageOf(file) === "javascript");
  const model = modelTest(code, /\.(test|spec)\.\w+$/, "test/model.js");
  const extension = path.extname(model).replace(/x$/, "");
  const isModule = manifest.type === "module";
  const imports = extension !== ".cjs" && (isModule || extension !== ".js" || runner.name === "Vitest");
  // What lets the project's own tests load: a compiler, or Jest's support for modules.
  const loaders = script.match(/--(import|require|loader)[ =]\S+|--experimental-[\w-]+types/g) ?? [];
  const command = [
    script.includes("experimental-vm-modules") && "NODE_OPTIONS=--experimental-vm-modules",
    runner === NODE_TEST && /(^|[ (])tsx /.test(script) && loaders.length === 0 ? "tsx --test" : runner.command,
    ...loaders,
  ];
  const built = extension.endsWith("ts")
    ? /(?:--test|mocha|jest) .*?\b(dist|build|out)\b/.exec(script)?.[1]
    : undefined;
  return {
    name: runner.name,
    dialect: { ...PHRASES, write: (sheet) => write(sheet, runner, imports, manifest) },
    fileFor: (name) =>
      path.join(path.dirname(model), `${name}.${model.includes(".spec.") ? "spec" : "test"}${extension}`),
    commandFor: (file) => [...command.filter(Boolean), built ? compiledIn(built, file) : quote(file)].join(" "),
  };
}

/** For a project whose tests run from its build's output. */
function compiledIn(folder: string, file: string): string {
  return `"$(find ${folder} -name ${quote(path.basename(file).replace(/ts$/, "js"))})"`;
}

export const PHRASES: Phrases = {
  named: (name) => name.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase()),
  constant: String,
  special: { undefined: "undefined", callback: "callback", stringable: (text) => `{ toString: () => ${text} }` },
  // Only a computed `__proto__` is an own property, as it is after JSON.parse.
  key: (text) => (text === "__proto__" ? '["__proto__"]' : JSON.stringify(text)),
  declare: (name, value) => `const ${name} = ${value}`,
  awaited: (value) => `await ${value}`,
  deferred: (body) => `(${usedBy(body, { callback: "callback" }).join()}) => ${body.replace(/^await /, "")}`,
  construct: (callee, values) => `new ${callee.includes("(") ? `(${callee})` : callee}(${values})`,
  member: (owner, name) => (/^[A-Za-z_$][\w$]*$/.test(name) ? `${owner}.${name}` : `${owner}[${JSON.stringify(name)}]`),
  refute: (condition, message) => `assert.equal(${condition}, false, ${message})`,
  equal: (actual, expected, message) => `assert.equal(${actual}, ${expected}, ${message})`,
  contains: (text, part) => `${text}.includes(${part})`,
  assert: (condition, message) => `assert.ok(${condition}, ${message})`,
  loading: (name, file) => `const ${name} = require(${JSON.stringify(file === "." ? "./" : `./${file}`)});`,
};

function write(sheet: Sheet, { module, hooks, patience }: Runner, imports: boolean, manifest: Manifest): string {
  const block = (start: string, statements: string[]): string =>
    `${start}async () => {\n${indented(
      statements.map((statement) => `${statement};`),
      "  ",
    )}\n}${patience.last ?? ""});`;
  const blocks = [
    ...(patience.first ? [patience.first] : []),
    ...(sheet.setup.length > 0 ? [block(`${hooks[0]}(`, sheet.setup)] : []),
    block(`${hooks[1]}(`, ["for (const cleanUp of cleanups.reverse()) cleanUp()"]),
    ...sheet.tests.map(({ title, body }) => block(`it(${JSON.stringify(title)}, `, body)),
  ];
  const suite = `describe(${JSON.stringify(sheet.title)}, ${patience.first ? "function ()" : "() =>"} {\n${indented([blocks.join("\n\n")], "  ")}\n});`;
  const helpers = usedBy(suite, HELPERS);
  const state = usedBy([suite, ...helpers].join("\n"), {
    MARK: `const MARK = "${sheet.mark}";`,
    cleanups: "const cleanups = [];",
    ...STATE,
  });

  const loading = (names: string, from: string): string =>
    imports
      ? `import ${names} from ${JSON.stringify(from)};`
      : `const ${names.replace("* as ", "")} = require(${JSON.stringify(from)});`;
  const builtIn = Object.entries(BUILT_IN).map(([name, from]) => [
    name,
    loading(`${name === "assert" ? "" : "* as "}${name}`, `node:${from}`),
  ]);
  const own = [...sheet.modules].map(([name, file]) => {
    const target = file === "." ? (manifest.main ?? "index.js") : file;
    const relative = `./${path.relative(`/${path.dirname(sheet.file)}`, `/${target}`)}`.replace(/^\.\/(?=\.\.)/, "");
    const isCommonJs = target.endsWith(".cjs") || (manifest.type !== "module" && !/\.(mjs|[cm]?ts)$/.test(target));
    const from = file === "." && manifest.exports && manifest.name ? manifest.name : relative;
    return loading(isCommonJs ? name : `* as ${name}`, from);
  });
  const top = [
    ...(sheet.file.endsWith("ts") ? ["// @ts-nocheck"] : []),
    ...sheet.comment.map((line) => `// ${line}`),
    ...usedBy([suite, ...helpers, ...state].join("\n"), Object.fromEntries(builtIn)),
    ...(module
      ? [
          loading(
            `{ ${[hooks[1], ...(sheet.setup.length > 0 ? [hooks[0]] : []), "describe", "it"].join(", ")} }`,
            module,
          ),
        ]
      : []),
    ...own,
  ];
  return `${[top.join("\n"), state.join("\n"), suite, ...helpers].join("\n\n")}\n`;
}
