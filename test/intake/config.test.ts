import fc from "fast-check";
import picomatch from "picomatch";
import { expect, test } from "vitest";
import { Config, readConfig } from "../../src/intake/config.ts";
import { parseYaml } from "../../src/intake/yaml-file.ts";
import { InputError } from "../../src/model/errors.ts";
import { makeFix } from "../support/repository.ts";

const read = (text: string) => parseYaml("fixtrial.yml", text, Config);

test("a revision without the file gets the defaults, and one with it gets its values", async () => {
  const { base, head } = await makeFix(
    { a: "" },
    { "fixtrial.yml": "\uFEFFforbidden_paths:\r\n  - /deploy/\r\ncommands:\r\n  test: make check\r\n" },
  );
  expect((await readConfig(base)).forbidden_paths).toContain(".github/workflows/**");
  expect(await readConfig(head)).toMatchObject({ forbidden_paths: ["deploy/**"], commands: { test: "make check" } });
});

test("a forbidden path may name a folder or a file, with or without slashes", async () => {
  const { forbidden_paths } = await read("forbidden_paths: [deploy, ./ops/, /Makefile, '*.tf']");
  const paths = ["deploy/a/b", "ops/a", "Makefile", "main.tf", "deployer/a", "src/Makefile"];
  expect(paths.filter((path) => picomatch.isMatch(path, forbidden_paths))).toEqual(paths.slice(0, 4));
});

test("a file of comments is a file of defaults", async () => {
  expect(await read("# nothing yet\n")).toEqual(Config.parse({}));
});

test("two configuration files are refused", async () => {
  const { head } = await makeFix({ "fixtrial.yml": "" }, { "fixtrial.yaml": "" });
  await expect(readConfig(head)).rejects.toThrow("both fixtrial.yml and fixtrial.yaml");
});

test.each([
  [
    "commands:\n  build: make\n  tests: make\n",
    "3: commands.tests is not a known key. Use one of: install, build, test",
  ],
  ["\nscaner: x\n", "2: scaner is not a known key. Use one of: forbidden_paths, scanner"],
  ["forbidden_paths: deploy\n", "1: forbidden_paths must be a list."],
  ["forbidden_paths:\n  - a\n  - '!b'\n", "3: forbidden_paths.1 is not valid: a pattern that starts with !"],
  ["forbidden_paths:\n  - a\n  - **/b\n", "3: Unresolved alias"],
  ["forbidden_paths:\n  - !b\n", "2: Unresolved tag"],
  ["commands:\n  test: true\n", "2: commands.test must be text. Put it in quotes."],
  ["scanner:\n", "1: scanner has no value."],
  ["action_scopes:\n  a/b:\n    contents: admin\n", "3: action_scopes.a/b.contents must be read or write."],
  ["scanner: a\nscanner: b\n", "2: the key scanner appears twice"],
  ["commands:\n\ttest: a\n", "2: Tabs are not allowed"],
  ["services: [oracle]\n", "1: services.0 must be postgres or redis or mongodb or mysql."],
  ["service:\n  requests:\n    - /notes\n", "3: service.requests.0 is not valid: write a method and a path"],
  ["service:\n  requests:\n    - GET http://localhost/\n", "3: service.requests.0 is not valid"],
  [
    "service:\n  login:\n    - request: POST /login\n      data: {}\n",
    "4: service.login.0.data is not a known key. Use one of: request, headers, json, form",
  ],
  ["service:\n  env:\n    A: [1]\n", "3: service.env.A must be text."],
  ["oracle:\n  - for: xss\n", "2: oracle.0 is not valid: give a security command"],
  ["oracle:\n  secure: a\n", "2: oracle.secure is not a known key. Use one of: for, security"],
  ["- a\n", "1: the file must be a map"],
])("%j is refused with its line and key", async (text, message) => {
  await expect(read(text)).rejects.toThrow(`fixtrial.yml:${message}`);
});

test("any text is either read or refused in one line", async () => {
  const piece = fc.constantFrom(
    "commands",
    "scanner",
    "test",
    ":",
    " ",
    "\n",
    "  ",
    "- ",
    "*a",
    "&a",
    "[",
    "{",
    "}",
    '"',
    "<<",
    "---",
    "1",
  );
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { maxLength: 14 }), async (pieces) => {
      const outcome = await read(pieces.join("")).catch((error: unknown) => error);
      if (outcome instanceof InputError) expect(outcome.message).toMatch(/^fixtrial\.yml:[1-9]\d*: /);
      else expect(outcome).toHaveProperty("forbidden_paths");
    }),
    { seed: 1, numRuns: 400 },
  );
});

test("a command that was copied from a page gets plain spaces", async () => {
  expect((await read("commands:\n  test: make\u00A0check\n")).commands.test).toBe("make check");
});
