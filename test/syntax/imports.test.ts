import { expect, test } from "vitest";
import { importsOf } from "../../src/syntax/imports.ts";

test("JavaScript: relative paths, compiled names, aliases and workspaces, but not packages", () => {
  const wanted = [
    "web/src/a.ts",
    "web/src/lib/index.js",
    "web/b.cjs",
    "web/src/util/c.tsx",
    "packages/safe/src/index.ts",
  ];
  const text = `import a from "./a.js";\nexport * from './lib';\nrequire("../b.cjs");\nawait import("@/util/c");\nimport "@acme/safe";\nimport path from "path";`;
  expect(importsOf("web/src/app.ts", text, [...wanted, "web/src/path.js", "packages/safe/package.json"])).toEqual(
    wanted,
  );
});

test("Python: absolute, relative and bracketed imports, and modules of packages", () => {
  const wanted = [
    "src/shop/db.py",
    "src/shop/web/__init__.py",
    "src/shop/web/forms.py",
    "src/shop/util/paths.py",
    "src/shop/util/html.py",
  ];
  const text =
    "import os, shop.db as db\nfrom . import forms\nfrom ..util import (\n  paths,  # other\n  html as other,\n)\n";
  expect(importsOf("src/shop/web/views.py", text, [...wanted, "src/shop/util/other.py"])).toEqual(wanted);
});

test("Java: named, static and wildcard imports, and the classes of its own package that it mentions", () => {
  const wanted = ["util/Paths", "util/Html", "db/Store", "web/Form"].map((name) => `src/main/java/shop/${name}.java`);
  const unused = ["db/Unused", "web/Unused"].map((name) => `src/main/java/shop/${name}.java`);
  const text =
    "package shop.web;\nimport shop.util.Paths;\nimport static shop.util.Html.escape;\nimport shop.db.*;\nclass App { Store s; Form f; }";
  expect(importsOf("src/main/java/shop/web/App.java", text, [...wanted, ...unused]).toSorted()).toEqual(
    wanted.toSorted(),
  );
});

test("Go: the module's packages and its own, without tests or the standard library", () => {
  const others = ["svc/go.mod", "svc/http/a.go", "svc/main_test.go", "svc/main.go"];
  const text = `package main\nimport (\n  "net/http"\n  s "example.com/shop/internal/store"\n)\n`;
  const wanted = ["svc/internal/store/store.go", "svc/routes.go"];
  expect(importsOf("svc/main.go", text, [...wanted, ...others])).toEqual(wanted);
});
