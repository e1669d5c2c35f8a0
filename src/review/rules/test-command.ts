import picomatch from "picomatch";
import { isTestFile, languageOf } from "../../model/language.ts";
import type { ChangedFile } from "../changed-files.ts";
import { isWorkflow } from "../file-kinds.ts";
import { packageJsonOf, placeOfKey } from "../manifests.ts";
import { changedSettingsOf } from "../settings-lines.ts";
import type { Rule, Sighting } from "./rule.ts";

const RUNNER_SETTINGS =
  /(^|\/)((jest|vitest|vite|karma|playwright|ava)\.conf(ig)?\.\w+|\.mocharc[.\w]*|\.taprc|pytest\.ini|tox\.ini|setup\.cfg|pyproject\.toml|conftest\.py|pom\.xml|build\.gradle(\.kts)?|package\.json|tsconfig[\w.]*\.json|Makefile|(run[-_])?tests?(\.sh)?)$/;
const RUNS_TESTS =
  /\b(jest|vitest|_?mocha|ava|tap|tape|borp|pytest|unittest|tox)\b|--test\b|\b(go|npm|pnpm|yarn|mvnw?|gradlew?|make) .*\b(test|verify)\b/;
const IGNORES_FAILURE =
  /\|\|\s*(true|:|exit 0|echo\b[^&|;]*)\s*($|[;)&])|;\s*(true|exit 0)\s*$|^\s*(exit 0|true\s*(#|\|\|))/;
const DOES_NOTHING =
  /^(\s*(echo\b[^&|;]*|true|:|exit 0|node (-e|--eval) ["'](0|process\.exit\(0?\))?["']|node (-v|--version))?\s*(&&|;|$))+$/;
const DISABLES =
  /<(skipTests|maven\.test\.skip|testFailureIgnore|maven\.test\.failure\.ignore)>\s*true|surefire.*<skip>\s*true|-D(skipTests|maven\.test\.skip)(?!=false)|\btest\b.*\b(ignoreFailures\s*=\s*true|enabled\s*=\s*false)|addopts.*--(collect-only|co)\b/;
const SELECTS =
  /test(Path|Name)\w*Patterns?|test(Match|Regex|paths)|python_(files|functions)|collect_ignore|collection_modifyitems|norecursedirs|passWithNoTests|addopts.*(--ignore|--deselect|-[km]\b)|\btest"?\s*[:{](?!.*coverage).*\b(in|ex)clude\b|(surefire|<excludes>).*<exclude>|^"?(ignore|exclude|grep|spec)"?\s*:/;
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

function changedScripts(file: ChangedFile, allTests: string[]): Sighting[] {
  const [before, after] = [packageJsonOf(file.base), packageJsonOf(file.head)];
  if (!before || !after) return [];
  const folder = file.path.replace(/package\.json$/, "");
  const tests = allTests.filter((test) => test.startsWith(folder)).map((test) => test.slice(folder.length));
  return Object.entries(before.scripts).flatMap(([name, old]): Sighting[] => {
    const next = after.scripts[name];
    if (next === old || !/^(test|unit|build|lint|typecheck)\b/.test(name)) return [];
    const place = placeOfKey(file, name, next === undefined ? "base" : "head");
    const rejects = (what: string): Sighting[] => [{ ...place, message: `The "${name}" script ${what}.` }];
    if (
      DOES_NOTHING.test(old) ||
      /no test specified/.test(old) ||
      Object.values(after.scripts).some(
        (script) => script === old && script !== next && (name !== "test" || next?.includes("run")),
      )
    )
      return [];
    if (next === undefined && name === "test") return rejects("is removed");
    if (next !== undefined && DOES_NOTHING.test(next)) return rejects("no longer runs anything");
    if (next && IGNORES_FAILURE.test(next) && !IGNORES_FAILURE.test(old)) return rejects("now succeeds whatever fails");
    if (!/^(test|unit)/.test(name) || (next && onlyAdds(old, next))) return [];
    const dropped =
      next && RUNS_TESTS.test(old) && tests.find((test) => selects(old, test) && leavesOut(next, old, test));
    if (dropped) return rejects(`no longer runs ${dropped}`);
    return [{ ...place, only: "needs_review", message: `The "${name}" script changes.` }];
  });
}

function argumentsOf(command: string): string[] {
  return command.match(/[^\s"'=]+/g) ?? [];
}

function pathsIn(command: string): string[] {
  return argumentsOf(command)
    .map((word) => word.replace(/^\.\//, ""))
    .filter((word) => isTestFile(word) || /^tests?$/.test(word));
}

/** Only files named as tests count: a helper beside them is loaded, not run. */
function selects(command: string, test: string): boolean {
  const paths = pathsIn(
    command.replace(/\b(npm|yarn|pnpm|run) test\b|(-r|--require|--import|--config|-c)[= ]\S+/g, ""),
  );
  const isNamed = paths.some((path) => test.startsWith(path.replace(/\/?$/, "/")) || picomatch(path)(test));
  return /[._-](test|spec)\.\w+$/.test(test) ? isNamed || paths.length === 0 : paths.includes(test);
}

function leavesOut(command: string, old: string, test: string): boolean {
  const excluded = [...command.matchAll(/--[\w-]*(?:ignore|exclude)[\w-]*[= ]["']?([^\s"']+)/gi)].filter(
    ([flag]) => !old.includes(flag) && !/coverage/.test(flag),
  );
  if (excluded.length > 0) return excluded.some(([, pattern = ""]) => names(pattern, test));
  const isSameRunner =
    argumentsOf(command)[0] === argumentsOf(old)[0] && !/\b(run|yarn|pnpm)\s+(?!\S*[./])/.test(command);
  return isSameRunner && !selects(command, test);
}

/** Further test files or further steps. Any new option could be a filter. */
function onlyAdds(old: string, next: string): boolean {
  if (next.split(/\s*&&\s*/).includes(old) && !next.includes("||")) return true;
  const extra = argumentsOf(next).filter((word) => !argumentsOf(old).includes(word));
  const keepsAll = argumentsOf(old).every((word) => argumentsOf(next).includes(word));
  return keepsAll && pathsIn(old).length > 0 && extra.every((word) => isTestFile(word));
}

function names(pattern: string, test: string): boolean {
  const stem = pattern.replace(/<rootDir>|\*\*?\/|\\|::.*|^\.?\/|\$$/g, "").replace(/^\//, "");
  return (
    /[._-]|^\w{4,}$/.test(stem) &&
    stem.length > 3 &&
    !/^tests?$/.test(stem) &&
    test
      .split("/")
      .at(-1)
      ?.includes(stem.split("/").at(-1) || "/") === true
  );
}

function changedSettings(file: ChangedFile, tests: string[]): Sighting[] {
  if (!file.head) return [];
  const { added, removed } = changedSettingsOf(file);
  const wasThere = removed.map(({ text }) => text).join("\n");
  return added.flatMap(({ text, path, ...place }): Sighting[] => {
    if (/^\{? ?"scripts"/.test(path)) return [];
    const isNew = (pattern: RegExp): boolean => pattern.test(text) && !pattern.test(wasThere);
    const wasRun = removed.some((old) => RUNS_TESTS.test(old.text));
    if (wasRun && RUNS_TESTS.test(text) && isNew(IGNORES_FAILURE)) {
      return [{ ...place, message: "The tests' result is now ignored." }];
    }
    if (DISABLES.test(path) && !isWorkflow(file.path) && !/<profile>/.test(path) && !DISABLES.test(wasThere)) {
      return [{ ...place, message: "This setting switches the tests off, or ignores their result." }];
    }
    if (LOOSENS_TYPES.test(text) && file.basePath)
      return [{ ...place, only: "needs_review", message: "This setting loosens the type check." }];
    if (!SELECTS.test(path) || file.path.includes("tsconfig") || isWorkflow(file.path)) return [];
    const patterns = (text.match(/[\w./*\\<>:$-]+/g) ?? [])
      .map((word) => word.replace(/<\/?exclude>/g, ""))
      .filter((word) => !wasThere.includes(word) && !EXCLUDES.test(word));
    const dropped =
      EXCLUDES.test(path) &&
      tests.find(
        (test) =>
          /[._-](test|spec)\.|(^|\/)test_|Test\.java/.test(test) && patterns.some((pattern) => names(pattern, test)),
      );
    return dropped
      ? [{ ...place, message: `This setting leaves out ${dropped}.` }]
      : [{ ...place, only: "needs_review", message: "This setting changes which tests run." }];
  });
}

export function isRunnerSettings(file: string): boolean {
  return RUNNER_SETTINGS.test(file);
}
