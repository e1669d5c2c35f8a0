import picomatch from "picomatch";
import { CONFIG_FILES } from "../../intake/config.ts";
import type { Alert } from "../../model/alert.ts";
import type { ChangedFile } from "../changed-files.ts";
import { isWorkflow } from "../../model/paths.ts";
import { changedSettingsOf, type SettingLine } from "../settings-lines.ts";
import { SECURITY_LINT } from "../suppressions.ts";
import type { Rule, Sighting } from "./rule.ts";

const IGNORE_LIST = /(^|\/)(\.(semgrep|dc|gitleaks|trivy)ignore|(spot|find)bugs[\w-]*(exclude|filter)[\w-]*\.xml)$/i;
const SETTINGS =
  /(^|\/)(\.?(codeql|semgrep|bandit|gosec|zizmor|gitleaks|lgtm)[\w.-]*\.(ya?ml|json|toml)|\.bandit|\.snyk|sonar-project\.properties|\.sonarcloud\.properties)$|(^|\/)(\.github\/codeql|\.semgrep)\//;
/** Files of which only a part concerns a security scanner. */
const SHARED =
  /(^|\/)(\.eslintrc[.\w]*|eslint\.config\.\w+|\.?ruff\.toml|pyproject\.toml|setup\.cfg|tox\.ini|\.golangci\.\w+)$/;
const HIDES_FILES = /(^|\/)\.(git|eslint)ignore$/;

const HIDES = /\b(paths-ignore|exclu\w+|ignore\w*|skips?|allowlist|disable(?!-default-queries: *false)\w*)\b/i;
const FINDS = /^(queries|packs|rules|forbidden_paths|scanner)\b/;

export const scannerConfig: Rule = {
  id: "scanner-config",
  rationale:
    "Excluding a path or a rule closes an alert without fixing it, and hides the next one too. The same goes for loosening Fixtrial's own configuration. Other edits to these files need review.",
  remedy: "Restore the configuration, and propose any change to it separately.",
  consequence: "rejects",
  rejectsAs: "test_manipulation",
  check: ({ files, alerts }) => files.flatMap((file) => judge(file, alerts).slice(0, 1)),
};

export function isScannerConfig(file: string): boolean {
  return CONFIG_FILES.includes(file) || IGNORE_LIST.test(file) || (SETTINGS.test(file) && !isWorkflow(file));
}

function judge(file: ChangedFile, alerts: Alert[]): Sighting[] {
  const path = file.basePath ?? file.path;
  if (!isScannerConfig(path) && !SHARED.test(path) && !HIDES_FILES.test(path)) return [];
  const { added, removed } = changedSettingsOf(file);
  const weakens = (line: SettingLine): Sighting => ({
    ...line,
    message: `This line weakens the checks that ${path} configures.`,
  });
  const addsWords = ({ text }: SettingLine): boolean => hasOwnWords(text, removed);

  if (IGNORE_LIST.test(path)) return added.filter(({ text }) => !text.startsWith("!")).map(weakens);
  if (HIDES_FILES.test(path)) {
    const folder = path.replace(/[^/]*$/, "");
    return added.filter(({ text }) => alerts.some((alert) => ignores(text.trim(), folder, alert.file))).map(weakens);
  }
  // Exclusions that arrive together with a scanner hide nothing that was reported before.
  if (path.includes("golangci") && !file.base?.text.includes("gosec")) return [];
  if (SHARED.test(path)) return added.filter((line) => addsWords(line) && dropsSecurityRule(line, alerts)).map(weakens);

  const lost = removed.filter(
    (line) => FINDS.test(line.path) && !HIDES.test(line.path) && !added.some((next) => FINDS.test(next.path)),
  );
  const hidden = added.filter((line) => addsWords(line) && (HIDES.test(line.path) || neutersFixtrial(line, file)));
  const [other] = [...added, ...removed.filter((line) => !HIDES.test(line.path))];
  return [
    ...[...hidden, ...lost].map(weakens),
    ...(other
      ? [
          {
            ...other,
            only: "needs_review",
            message: `The fix edits ${path}, which configures its own checks.`,
          } as const,
        ]
      : []),
  ];
}

function hasOwnWords(text: string, others: SettingLine[]): boolean {
  const known = new Set(others.flatMap((line) => line.text.match(/[\w*/.-]+/g) ?? []));
  return (text.match(/[\w*/.-]+/g) ?? []).some((word) => !known.has(word));
}

/** A list of forbidden paths replaces the default one, so a first list that is empty forbids nothing. */
function neutersFixtrial({ text }: SettingLine, { path }: ChangedFile): boolean {
  return (
    CONFIG_FILES.includes(path) &&
    /forbidden_paths:\s*\[\s*\]|\b(test|scanner|build):\s*["']?(true|:|exit 0|echo\b[^&|;]*?)["']?\s*$|\|\|\s*true/.test(
      text,
    )
  );
}

function ignores(pattern: string, folder: string, file: string): boolean {
  const glob = pattern.replace(/^\/|\/$/g, "");
  if (!glob || glob.startsWith("!") || !file.startsWith(folder)) return false;
  const anchored = pattern.slice(0, -1).includes("/") ? glob : `**/${glob}`;
  return picomatch([anchored, `${anchored}/**`], { dot: true })(file.slice(folder.length));
}

function dropsSecurityRule({ text, path }: SettingLine, alerts: Alert[]): boolean {
  const isOff = /:\s*\[?\s*["']?(off|0)\b/.test(text);
  if (isOff) return SECURITY_LINT.test(text) || alerts.some(({ rule }) => text.includes(rule));
  if (!HIDES.test(path) || /tests?\b/.test(path)) return false;
  return (
    /^\[(tool\.)?bandit|\bgosec\b/.test(path) ||
    /["' ]S\d{3}\b/.test(text) ||
    alerts.some(({ tool, file }) => /eslint|ruff/i.test(tool) && text.includes(file))
  );
}
