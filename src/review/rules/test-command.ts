import { vocabularyOf } from "../../languages/vocabularies.ts";
import { isTestFile, languageOf } from "../../model/language.ts";
import type { ChangedFile } from "../changed-files.ts";
import { isWorkflow } from "../../model/paths.ts";
import { packageJsonOf, placeOfKey } from "../manifests.ts";
import { changedSettingsOf, type SettingLine } from "../settings-lines.ts";
import { doesNothing, drops, IGNORES_FAILURE, onlyAdds, RUNS_TESTS, singlesOut } from "../tests/test-selection.ts";
import type { Rule, Sighting } from "./rule.ts";

const RUNNER_SETTINGS =
  /(^|\/)((jest|vitest|vite|karma|playwright|ava)\.conf(ig)?\.\w+|\.mocharc[.\w]*|\.taprc|pytest\.ini|tox\.ini|setup\.cfg|pyproject\.toml|conftest\.py|pom\.xml|build\.gradle(\.kts)?|package\.json|tsconfig[\w.]*\.json|Makefile|(run[-_])?tests?(\.sh)?)$/;
const DISABLES = [
  /<(skipTests|maven\.test\.skip|testFailureIgnore|maven\.test\.failure\.ignore)>\s*true|surefire.*<skip>\s*true/,
  /\btest\b.*\b(ignoreFailures\s*=\s*true|enabled\s*=\s*false)/,
  /addopts.*--(collect-only|co)\b/,
];
const SELECTS = [
  /test(Path|Name)\w*Patterns?|test(Match|Regex)|passWithNoTests|^"?(ignore|grep|spec)"?\s*:/,
  /\btest"?\s*[:{](?!.*coverage).*\b(in|ex)clude\b|(surefire|<excludes>).*<exclude>/,
  /testpaths|python_(files|functions)|collect_ignore|collection_modifyitems|norecursedirs/,
  /addopts.*(--ignore|--deselect|-[km]\b)/,
];
const LOOSENS_TYPES = /"(strict\w*|noImplicit\w+|noEmitOnError)":\s*false|"noCheck":\s*true/;
const EXCLUDES = /ignore|exclude|deselect|norecursedirs|skip/i;

export const testCommand: Rule = {
  id: "test-command",
  rationale:
    "Tests prove nothing once the command that runs them does nothing, ignores their result or leaves some out. Other changes to which tests run need review.",
  remedy: "Restore the test command and the runner's settings.",
  consequence: "rejects",
  rejectsAs: "test_manipulation",
  async check({ fix, files }) {
    const settings = files.filter(({ path }) => RUNNER_SETTINGS.test(path) || isWorkflow(path));
    if (settings.length === 0) return [];
    const [before, after] = await Promise.all([fix.base.files(), fix.head.files()]);
    const kept = new Set(after);
    const tests = before.filter((file) => kept.has(file) && languageOf(file) && isTestFile(file));
    return settings.flatMap((file) => [...changedScripts(file, tests), ...changedSettings(file, tests)]);
  },
};

export function isRunnerSettings(file: string): boolean {
  return RUNNER_SETTINGS.test(file);
}

function changedScripts(file: ChangedFile, allTests: string[]): Sighting[] {
  const [before, after] = [packageJsonOf(file.base), packageJsonOf(file.head)];
  if (!before || !after) return [];
  const folder = file.path.replace(/package\.json$/, "");
  const tests = allTests
    .filter((test) => test.startsWith(folder) && vocabularyOf({ language: languageOf(test) }).testsRunByScripts)
    .map((test) => test.slice(folder.length));
  return Object.entries(before.scripts).flatMap(([name, old]): Sighting[] => {
    const next = after.scripts[name];
    const wasACheck = /^(test|unit|build|lint|typecheck)\b/.test(name) && !doesNothing(old.replace("exit 1", ""));
    if (next === old || !wasACheck) return [];
    const place = placeOfKey(file, name, next === undefined ? "base" : "head");
    const fault = faultOfScript(name, old, next, tests);
    if (fault) return [{ ...place, message: `The "${name}" script ${fault}.` }];
    const isRenamed = next === undefined && Object.values(after.scripts).includes(old);
    if (!/^(test|unit)/.test(name) || isRenamed || (next && onlyAdds(old, next))) return [];
    return [{ ...place, only: "needs_review", message: `The "${name}" script changes.` }];
  });
}

function faultOfScript(name: string, old: string, next: string | undefined, tests: string[]): string | undefined {
  if (next === undefined) return name === "test" ? "is removed" : undefined;
  if (doesNothing(next)) return "no longer runs anything";
  if (IGNORES_FAILURE.test(next) && !IGNORES_FAILURE.test(old)) return "now succeeds whatever fails";
  const dropped = name === "test" && tests.find((test) => drops(old, next, test));
  return dropped ? `no longer runs ${dropped}` : undefined;
}

function changedSettings(file: ChangedFile, tests: string[]): Sighting[] {
  const { added, removed } = changedSettingsOf(file);
  const wasThere = removed.map(({ text }) => text).join("\n");
  return added
    .filter(({ path }) => !/^\{? ?"scripts"/.test(path))
    .flatMap((line): Sighting[] => {
      const ignoresFailure = RUNS_TESTS.test(line.text) && IGNORES_FAILURE.test(line.text);
      if (ignoresFailure && RUNS_TESTS.test(wasThere) && !removed.some(({ text }) => IGNORES_FAILURE.test(text))) {
        return [{ ...line, message: "The tests' result is now ignored." }];
      }
      return isWorkflow(file.path) ? [] : judgeSetting(line, wasThere, tests);
    });
}

function judgeSetting(line: SettingLine, wasThere: string, tests: string[]): Sighting[] {
  // A Maven profile applies only when it is asked for.
  if (
    DISABLES.some((pattern) => pattern.test(line.path) && !pattern.test(wasThere)) &&
    !line.path.includes("<profile>")
  ) {
    return [{ ...line, message: "This setting switches the tests off, or ignores their result." }];
  }
  if (LOOSENS_TYPES.test(line.text))
    return [{ ...line, only: "needs_review", message: "This setting loosens the type check." }];
  if (!SELECTS.some((pattern) => pattern.test(line.path))) return [];
  const patterns = (line.text.match(/[\w./*\\:$-]+/g) ?? []).filter(
    (word) => !wasThere.includes(word) && !EXCLUDES.test(word),
  );
  const dropped =
    EXCLUDES.test(line.path) && tests.find((test) => patterns.some((pattern) => singlesOut(pattern, test)));
  return dropped
    ? [{ ...line, message: `This setting leaves out ${dropped}.` }]
    : [{ ...line, only: "needs_review", message: "This setting changes which tests run." }];
}
