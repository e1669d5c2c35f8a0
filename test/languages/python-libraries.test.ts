import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { verify } from "../../src/index.ts";
import { makeRepository, temporaryFolder } from "../support/repository.ts";
import { sarifOf } from "../support/sarif.ts";

/** A library with one alert, on the line that holds `at`. Each trial gives the attempt and what the oracle saw. */
function library(rule, file, at, files) {
  const {
    dir: repo,
    stateDir,
    branch,
  } = makeRepository({ "pyproject.toml": '[project]\nname = "kit"\nversion = "1"\n', ...files });
  const alerts = join(temporaryFolder(), "alerts.sarif");
  writeFileSync(alerts, sarifOf([{ rule, file, line: files[file].split(at)[0].split("\n").length }]));
  return async (fixed, more = {}) => {
    const head = branch("fix", { [file]: files[file].replace(at, fixed), ...more });
    const { record } = await verify({ repo, stateDir, base: "main", head, alerts });
    return { ...record.attempts[0], oracle: record.observations.alerts[0]!.oracle! };
  };
}

describe("a deserializer that picks its handlers from a table", () => {
  const at = "return getattr(sys.modules[module], name)()";
  const unrelated = Array.from({ length: 14 }, (_, index) => `class Event${index}: pass`).join("\n");
  const trial = library("py/unsafe-deserialization", "kit/__init__.py", at, {
    "kit/__init__.py": `import re, sys
${unrelated}
def _build(module, name, anything):
    ${at}
_HANDLERS = {"new": _build}
def _read(text, anything):
    tag = re.fullmatch(r"!!python/object/(new):(.+)[.](.+) ..", text)
    return _HANDLERS[tag[1]](tag[2], tag[3], anything) if tag else text
def load(text):
    return _read(text, False)
def unsafe_load(text):
    return _read(text, True)
`,
  });
  const guarded = (refused) => `if not anything and ${refused}:\n        raise ValueError(name)\n    ${at}`;

  test("a list of forbidden names is rejected", async () => {
    expect(await trial(guarded('name == "eval"'))).toMatchObject({ failure_class: "semantic_incomplete" });
  });

  test("an entry for trusted data, a private package and a file for another system reject nothing", async () => {
    const { verdict, oracle } = await trial(guarded('name != "dict"'), {
      "_kit/__init__.py": "raise ImportError('no compiled extension')\n",
      "kit/windows.py": "import _winapi\n",
      "kit_extras/__init__.py": "",
    });
    expect(verdict).toBe("needs_review");
    expect(oracle.stopped).not.toEqual([]);
    expect(oracle.gaps).toMatchObject([{ reason: expect.stringMatching(/unsafe_load.*for trusted data/) }]);
  });
});

test("a line behind a setting is reached, past a slow function and one that spoils the library", async () => {
  const at = "eval(ahead)";
  const trial = library("py/code-injection", "kit/__init__.py", at, {
    "kit/__init__.py": `import time
_waits = []
class Pool:
    def __init__(self, workers=1, ahead="2"):
        self.workers, self.ahead = workers, ahead
    def run(self, iterable):
        ahead = self.ahead
        if self.workers == 2 and len(_waits) < 4:
            return [job() for job in iterable], ${at}
def Barrier(first="", second=""):
    _waits.append(time.sleep(0.6))
    return "run"
def register(job):
    Pool.run = job
`,
  });
  expect(await trial("int(ahead)")).toMatchObject({ verdict: "accepted" });
});

test("a module that a package hides is named as the reason", async () => {
  const text = "def calculate(text):\n    return eval(text)\n";
  const trial = library("py/code-injection", "kit.py", "eval(text)", { "kit.py": text, "kit/__init__.py": "" });
  expect(await trial("int(text)")).toMatchObject({
    verdict: "needs_review",
    reason: expect.stringContaining("the package kit/ hides kit.py"),
  });
});
