import { posix as path } from "node:path";
import { filesBelow } from "../../ecosystems/files.ts";
import { quote } from "../../ecosystems/shell.ts";
import type { Snapshot } from "../../model/fix.ts";
import { isTestFile } from "../../model/language.ts";
import { type Framework, indented, modelTest, type Phrases, type Sheet, usedBy } from "../dialect.ts";
import { HELPERS, STATE } from "./dialect-helpers.ts";

const STANDARD =
  `asyncio contextlib http.client importlib json os pathlib re runpy shutil signal socket subprocess tempfile
  threading time types urllib.parse wsgiref.simple_server`.split(/\s+/);

export async function frameworkOf(base: Snapshot, directory: string): Promise<Framework> {
  const files = (await filesBelow(base, directory)).filter((file) => file.endsWith(".py"));
  const model = modelTest(files, /(^|\/)test_[^/]*$/, "tests/model.py");
  const sources = files.filter((file) => !isTestFile(file) && file !== "setup.py");
  const entry = sources.find((file) => /^(src\/)?\w+\/__init__\.py$/.test(file)) ?? sources[0] ?? "";
  return {
    name: "pytest",
    dialect: { ...PHRASES, write: (sheet) => write(sheet, entry) },
    fileFor: (name) => path.join(path.dirname(model), `test_${name.replaceAll("-", "_")}.py`),
    commandFor: (file) => `python3 -m pytest ${quote(file)}`,
  };
}

export const PHRASES: Phrases = {
  named: (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
  constant: (value) => (value === null ? "None" : value ? "True" : "False"),
  special: {},
  key: (text) => JSON.stringify(text),
  declare: (name, value) => `${name} = ${value}`,
  awaited: (value) => value,
  deferred: (body) => `lambda: ${body}`,
  construct: (callee, values) => `${callee}(${values})`,
  member: (owner, name) =>
    /^[A-Za-z_]\w*$/.test(name) ? `${owner}.${name}` : `getattr(${owner}, ${JSON.stringify(name)})`,
  refute: (condition, message) => `assert not ${condition}, ${message}`,
  equal: (actual, expected, message) => `assert ${actual} == ${expected}, ${message}`,
  contains: (text, part) => `(${part} in ${text})`,
  assert: (condition, message) => `assert ${condition}, ${message}`,
  loading: (name, file) => (file === "." ? undefined : `import importlib\n${importing(name, file)}`),
};

function importing(name: string, file: string): string {
  const dotted = file.replace(/^src\/|(\/__init__)?\.py$/g, "").replaceAll("/", ".");
  return `${name} = importlib.import_module(${JSON.stringify(dotted)})`;
}

function write({ comment, setup, tests, modules, mark }: Sheet, entry: string): string {
  const define = (head: string, body: string[]): string => `${head}\n${indented(body, "    ")}`;
  const suite = [
    define('@pytest.fixture(scope="module", autouse=True)\ndef prepared():', [
      define("with cleanups:", [...setup, "yield"]),
    ]),
    ...tests.map(({ title, body }) =>
      define(`def test_${title.split(":")[0]?.replace(" ", "_")}():`, [`# ${title.replace(/^.*?: /, "")}`, ...body]),
    ),
  ];
  const helpers = usedBy(suite.join("\n"), HELPERS);
  const own = [...modules].map(([name, file]) => importing(name, file === "." ? entry : file));
  const state = [
    ...usedBy([...suite, ...helpers].join("\n"), {
      MARK: `MARK = "${mark}"`,
      cleanups: "cleanups = contextlib.ExitStack()",
      ...STATE,
    }),
    ...own,
  ];
  const standard = Object.fromEntries(STANDARD.map((name) => [name, `import ${name}`]));
  const imports = usedBy([...suite, ...helpers, ...state].join("\n"), standard);
  const top = [[...comment.map((line) => `# ${line}`), ...imports].join("\n"), "import pytest", state.join("\n")];
  return `${[top.join("\n\n"), ...suite, ...helpers].join("\n\n\n")}\n`;
}
