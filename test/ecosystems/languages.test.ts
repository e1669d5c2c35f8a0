import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { requirementsOf } from "../../src/languages/python/ecosystem/requirements.ts";
import { withDependenciesOf } from "../../src/languages/java/ecosystem/pom.ts";
import { findProgram } from "../../src/sandbox/programs.ts";
import { check, statuses } from "../support/checks.ts";
import { makeRepository, temporaryFolder } from "../support/repository.ts";

afterEach(() => vi.unstubAllEnvs());

describe("Python", () => {
  const app = (operator) =>
    `def total(a, b):\n    return a ${operator} b\n\nif __name__ == "__main__":\n    print(total(3, 1))\n`;
  const unittest = {
    "app.py": app("+"),
    "tests/test_app.py": `import unittest, sys\nfrom app import total\nclass Total(unittest.TestCase):
    def test_adds(self):\n        """Has a docstring."""\n        print("noise", file=sys.stderr)\n        self.assertEqual(total(1, 2), 3)
    @unittest.skip("later")\n    def test_waits(self): pass\n`,
  };

  test("unittest reports its cases, and a script with a main guard starts", async () => {
    const { base, head, programs, start } = await check(unittest, { "app.py": app("-") });
    expect(statuses(base)[0]).toEqual({ "test_app.Total.test_adds": "passed", "test_app.Total.test_waits": "skipped" });
    expect(statuses(head)[0]).toEqual({ "test_app.Total.test_adds": "failed", "test_app.Total.test_waits": "skipped" });
    expect(await start(programs.head)).toBe("2");
  });

  test("the Node that runs Fixtrial is there for the agent, wherever it is installed", async () => {
    const [real, elsewhere] = [process.execPath, join(temporaryFolder(), "node")];
    writeFileSync(elsewhere, "#!/bin/sh\necho started", { mode: 0o755 });
    process.execPath = elsewhere;
    onTestFinished(() => void (process.execPath = real));
    const { programs, start } = await check({ "app.py": app("+") }, { "app.py": app("-") });
    expect(await start({ ...programs.head, startCommands: [{ argv: [elsewhere] }] })).toBe("started");
  });

  test("a test file that does not load is reported with its cause", async () => {
    const files = { "app.py": app("+"), "tests/test_app.py": "from app import gone\ndef test_gone():\n    gone()\n" };
    const { base } = await check(files, { "app.py": app("-") });
    expect(base.tests[0].cases[0].message).toMatch(/^ImportError: cannot import name 'gone'/);
  });

  test("requirements are installed, and pytest reports its cases", async () => {
    const files = {
      "requirements.txt": "six==1.16.0\n",
      "src/app.py": app("+"),
      "tests/test_app.py": "import six\nfrom app import total\ndef test_adds():\n    assert total(1, 2) == 3\n",
    };
    const { base, head } = await check(files, { "src/app.py": app("-") });
    expect([statuses(base)[0], statuses(head)[0]]).toEqual([
      { "tests.test_app.test_adds": "passed" },
      { "tests.test_app.test_adds": "failed" },
    ]);
  });

  test.each([
    ["failed", "def broken(:\n"],
    ["failed", "import not_installed\n"],
    ["passed", "import json, app\ntry:\n    import optional\nexcept ImportError:\n    pass\n"],
  ])("the load check is %s for %j", async (status, text) => {
    expect((await check({ "app.py": app("+") }, { "other.py": text })).head.load.status).toBe(status);
  });

  test("a source that the fix adds is not fetched", async () => {
    const { head } = await check(
      { "app.py": "" },
      { "app.py": "#", "requirements.txt": "other @ http://127.0.0.1:9/other.tar.gz" },
    );
    expect(head.install).toMatchObject({ status: "unavailable", detail: expect.stringContaining("base does not use") });
  });

  test("a lockfile cannot slip an option to pip", async () => {
    const lockfile = '[[package]]\nname = "six"\nversion = "1.16.0\\n--no-binary six"';
    const { head } = await check({ "app.py": "" }, { "app.py": "#", "requirements.txt": "six", "uv.lock": lockfile });
    expect(head.install.status).toBe("unavailable");
  });

  test.each([
    [
      {
        "requirements.txt": "\uFEFF-r more.txt\r\n-e .[full]\r\nflask==3.0 \\\r\n --hash=sha256:0 # web\r\n",
        "more.txt": "six",
      },
      { packages: ["six", "flask==3.0"], extras: ["full"] },
    ],
    [
      {
        "pyproject.toml":
          '[project]\ndependencies = ["Flask>=3", "six"]\n[dependency-groups]\ndev = ["pytest"]\ndocs = ["sphinx"]',
        "uv.lock": '[[package]]\nname = "flask"\nversion = "3.1.0"',
      },
      { packages: ["Flask>=3", "six", "pytest"], pins: ["flask==3.1.0"], unlocked: "six" },
    ],
    [
      {
        "pyproject.toml":
          '[tool.poetry.dependencies]\npython = "^3.9"\na = "^0.2.3"\nb = { version = "~1.2", extras = ["x"] }\nc = "*"',
      },
      { packages: ["a>=0.2.3,<0.3", "b[x]>=1.2,<1.3", "c"] },
    ],
    [{ "setup.py": "setup(install_requires=['a[x]>=1', \"b\"])" }, { packages: ["a[x]>=1", "b"] }],
  ])("requirements are read from %j", async (files, expected) => {
    expect(await requirementsOf({ read: async (file) => files[file] }, "")).toMatchObject(expected);
  });
});

describe("Go", () => {
  const main = (operator) =>
    `package main\nfunc total(a, b int) int { return a ${operator} b }\nfunc main() { println(total(3, 1)) }\n`;
  const files = {
    "go.mod": "module shop\n\ngo 1.19\n",
    "cmd/shop/main.go": main("+"),
    "cmd/shop/main_test.go":
      'package main\nimport "testing"\nfunc TestAdds(t *testing.T) { if total(1, 2) != 3 { t.Fatal("wrong") } }\n',
  };

  test("a module is built, tested and started", async () => {
    const repository = makeRepository(files);
    const { base, head, programs, start } = await check(repository, { "cmd/shop/main.go": main("-") });
    expect(statuses(base)[0]).toEqual({ "shop/cmd/shop.TestAdds": "passed" });
    expect(head.tests[0].cases).toMatchObject([{ status: "failed", message: expect.stringContaining("wrong") }]);
    expect(await start(programs.head)).toBe("2");
    expect((await check(repository, { "cmd/shop/main.go": main("?") })).head.build.status).toBe("failed");
  });

  test("a missing toolchain comes with its install hint", async () => {
    const programs = temporaryFolder();
    for (const name of ["git", "bwrap"]) symlinkSync(findProgram(name), join(programs, name));
    vi.stubEnv("PATH", programs);
    const { head } = await check(files, { "cmd/shop/main.go": main("-") });
    expect(head.install).toMatchObject({
      status: "unavailable",
      detail: expect.stringContaining("apt-get install golang-go"),
    });
  });
});

describe("Java", () => {
  const dependency = (group, name, version) =>
    `<dependency><groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version></dependency>`;
  const pom = (
    dependencies = "",
    rest = "",
  ) => `<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
    <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
    <dependencies>${dependency("junit", "junit", "4.13.2")}${dependencies}</dependencies>${rest}</project>`;
  const app = (text) => ({
    "src/main/java/shop/App.java": `package shop; public class App { static String text() { return ${text}; } public static void main(String[] args) { System.out.println(text()); } }`,
  });

  test("Maven fetches a dependency that the fix adds, then builds, tests and starts offline", async () => {
    const files = {
      "pom.xml": pom(),
      ...app('"<b>"'),
      "src/test/java/shop/AppTest.java":
        'package shop; public class AppTest { @org.junit.Test public void keepsText() { org.junit.Assert.assertTrue(App.text().contains("b")); } }',
    };
    const fix = {
      ...app('org.owasp.encoder.Encode.forHtml("<b>")'),
      "pom.xml": pom(dependency("org.owasp.encoder", "encoder", "1.2.3")),
    };
    const { head, programs, start } = await check(files, fix);
    expect(head).toMatchObject({ install: { status: "passed" }, build: { status: "passed" } });
    expect(statuses(head)).toEqual([{ "shop.AppTest.keepsText": "passed" }]);
    expect([await start(programs.base), await start(programs.head)]).toEqual(["<b>", "&lt;b&gt;"]);
  });

  test("Maven's failure ends with its own error, whatever the JDK warns of", async () => {
    const { head } = await check({ "pom.xml": "<project>", ...app('""') }, app('"b"'));
    expect(head.install.detail.split("\n").at(-1)).toContain("[ERROR]");
  });

  test("the project's Gradle wrapper comes before the machine's Gradle, and runs without the configuration cache", async () => {
    const programs = temporaryFolder();
    writeFileSync(join(programs, "gradle"), "#!/bin/sh\necho the machine; exit 1", { mode: 0o755 });
    vi.stubEnv("PATH", `${programs}:${process.env.PATH}`);
    const files = {
      "build.gradle": "",
      "gradle/wrapper/gradle-wrapper.jar": "",
      gradlew: 'echo the wrapper "$@"; exit 1',
    };
    const { base } = await check({ ...files, ...app('"a"') }, app('"b"'));
    expect(base.install.detail).toMatch(/^the wrapper .*--no-configuration-cache/);
  });

  test("a fetch takes no plugin or repository from the fix", async () => {
    const added =
      "<build><extensions><extension>of-the-fix</extension></extensions></build><repositories>of-the-fix</repositories>";
    const merged = await withDependenciesOf(pom(), pom(dependency("new", "library", "1"), added));
    expect(merged).toContain("<artifactId>library</artifactId>");
    expect(merged).not.toContain("of-the-fix");
  });
});
