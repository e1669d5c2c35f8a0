import { afterEach, expect, test, vi } from "vitest";
import { testRequirementsOf } from "../../src/languages/python/ecosystem/test-requirements.ts";
import { check } from "../support/checks.ts";
import { pythonIndex } from "../support/python-index.ts";
import { makeRepository } from "../support/repository.ts";

afterEach(() => vi.unstubAllEnvs());
const printing = (modules, value) => `import ${modules}\nif __name__ == "__main__":\n    print(${value})\n`;

test("the project is installed by its backend, with its extension and test extras, and each revision runs its own code", async () => {
  const native = (value) => `#include <Python.h>
static struct PyModuleDef definition = { PyModuleDef_HEAD_INIT, "fast" };
PyMODINIT_FUNC PyInit_fast(void) { PyObject *m = PyModule_Create(&definition); PyModule_AddIntConstant(m, "N", ${value}); return m; }`;
  const { programs, start } = await check(
    {
      "setup.py": `from setuptools import Extension, setup\nneeds = ["six"]
setup(name="shop", version="7", package_dir={"": "lib"}, py_modules=["shop"], ext_modules=[Extension("fast", ["fast.c"])],
  install_requires=needs, extras_require={"test": ["shop[web]"], "web": ["idna"], "docs": ["never-installed"]})`,
      "fast.c": native(1),
      "lib/shop.py": "NAME = 'base'",
      "app.py": printing("six, idna, fast, shop, importlib.metadata as m", 'm.version("shop"), shop.NAME, fast.N'),
    },
    { "lib/shop.py": "NAME = 'head'", "fast.c": native(2) },
  );
  expect([await start(programs.base), await start(programs.head)]).toEqual(["7 base 1", "7 head 2"]);
});

test("pip's index is used, and what base cannot have is left out or taken in another version", async () => {
  vi.stubEnv("PIP_INDEX_URL", (await pythonIndex({ one: "1.0", two: "2.0" })).url);
  const repository = makeRepository({
    "requirements.txt": "one\ntwo==1.0\ngone\n",
    "app.py": printing("one, two", "two.ORIGIN"),
  });
  const { head, programs, start } = await check(repository, { notes: "" });
  expect(await start(programs.head)).toBe("private");
  expect(head.install.notes).toEqual([
    expect.stringMatching(/^gone was left out/),
    expect.stringMatching(/versions .* of two/),
  ]);
  const needy = await check(repository, { "other.py": "import gone" });
  expect(needy.head.install).toMatchObject({ status: "unavailable", detail: expect.stringContaining("imports gone") });
  expect((await check(repository, { "other.py": "import module_of_gone" })).head.load.status).toBe("unavailable");
  const invented = await check(repository, { "requirements.txt": "one\ntwo==1.0\ngone\ninvented\n" });
  expect(invented.head.install).toMatchObject({ status: "unavailable", detail: expect.stringContaining("invented") });
});

test("versions that nothing pins are those of base's date", async () => {
  const repository = makeRepository({ "requirements.txt": "idna", "app.py": printing("idna", "idna.__version__") });
  const fix = await repository.fix({ notes: "" });
  fix.base.date = async () => new Date("2026-05-01");
  const { programs, start } = await check({ ...repository, fix: async () => fix }, {});
  expect(await start(programs.head)).toBe("3.13");
});

test("tox.ini and the workflows say what the tests need", async () => {
  const files = {
    "tox.ini":
      "[testenv]\nextras = web\ndeps =\n  mock>=2\n  py27: old\n  -r{toxinidir}/more.txt\n[testenv:docs]\ndeps = sphinx",
    "more.txt": "six",
    ".github/workflows/ci.yml":
      'run: pip install -e ".[cli]" pytest httpx\nrun: pip install -i $OWN pytest-own\nrun: pip install twine',
  };
  const base = { files: async () => Object.keys(files), read: async (file) => files[file] };
  expect(await testRequirementsOf(base, "")).toEqual({
    packages: ["mock>=2", "six", "pytest", "httpx"],
    extras: ["web", "cli"],
  });
});
