import { expect, test } from "vitest";
import { openRepository } from "../../src/git/repository.ts";
import { FRAMEWORKS } from "../../src/languages/dialects.ts";
import { makeRepository } from "../support/repository.ts";

test.each([
  ["javascript", ["config/env/test.js", "test/e2e/login_spec.js"], "test/new.test.js"],
  ["javascript", ["config/env/test.js"], "test/new.test.js"],
  ["javascript", ["e2e/login.spec.ts", "src/cart.test.ts"], "src/new.test.ts"],
  ["javascript", ["spec/helpers/db.js", "spec/unit/cart.spec.js"], "spec/unit/new.spec.js"],
  ["javascript", ["test/aids/db.js", "test/cart.js", "test/till.js"], "test/new.test.js"],
  ["javascript", ["tests/fixtures/app.test.js"], "tests/new.test.js"],
  ["python", ["config/test_settings.py", "tests/unit/test_cart.py"], "tests/unit/test_new.py"],
  ["python", ["shop/test_cart.py"], "shop/test_new.py"],
])("a %s project with %j gets %s", async (language, files, expected) => {
  const { dir, stateDir } = makeRepository(Object.fromEntries(files.map((file) => [file, "\n"])));
  const repository = await openRepository(dir, stateDir);
  const framework = await FRAMEWORKS[language](repository.snapshot(await repository.commit("HEAD")), "");
  expect(framework.fileFor("new")).toBe(expected);
});
