import { instrumentTest, runnersFor, TEST_PACKAGES } from "./test-files.ts";
import { parse } from "../../syntax/parse.ts";
import { allOf, partsOf } from "../../syntax/insertions.ts";
import type { Import, UnitSupport } from "../runtime.ts";

export const unit: UnitSupport = {
  importsIn,
  frameworks: { flask: [], werkzeug: [], django: [], fastapi: ["multipart"], starlette: [], aiohttp: [], tornado: [] },
  wellKnown: [
    ..."requests httpx urllib3 yaml jinja2 markupsafe lxml defusedxml bleach pydantic".split(" "),
    ...TEST_PACKAGES,
  ],
  hostNamed: (parameter, code) => (parameter === "app" && /^(from|import) flask\b/m.test(code) ? "flask" : undefined),
  instrumentTest,
  // Starlette's test client sends its requests through httpx.
  testPackages: (file, text) => [
    ...runnersFor(text),
    ...importsIn(file, text).map(({ from }) => from),
    ...(text.includes("TestClient") ? ["httpx"] : []),
  ],
  drivers: `psycopg psycopg2 asyncpg pymysql MySQLdb mysql pymongo motor redis django.db django.contrib`.split(" "),
};

function importsIn(file: string, text: string): Import[] {
  const root = parse(file, text);
  return (root ? allOf(root, "import_statement", "import_from_statement") : []).flatMap((node) => {
    const module = node.field("module_name");
    const boundBy = (part: typeof node): string => (part.field("alias") ?? part).text().replace(/\..*/, "");
    const packageOf = (part: typeof node): string => (part.field("name") ?? part).text().replace(/\..*/, "");
    const found = module
      ? [{ from: packageOf(module), names: partsOf(node).slice(1).map(boundBy) }]
      : partsOf(node).map((part) => ({ from: packageOf(part), names: [boundBy(part)] }));
    return found.filter(({ from }) => from !== "");
  });
}
