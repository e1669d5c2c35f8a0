import { type ChangedFile, firstChangeOf } from "../changed-files.ts";
import { isLockfile, isManifest } from "../file-kinds.ts";
import { changedRequirementsOf, packageJsonOf, placeOfKey } from "../manifests.ts";
import { changedSettingsOf } from "../settings-lines.ts";
import type { Rule, Sighting } from "./rule.ts";

const HOOKS = ["preinstall", "install", "postinstall", "prepare", "preprepare", "postprepare", "prepublish"];
const INSTALLER_FILE =
  /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.[cm]js|pip\.(conf|ini)|uv\.toml|binding\.gyp|\.pre-commit-config\.yaml|sitecustomize\.py|[\w-]+\.pth)$|(^|\/)(\.husky|\.githooks|\.mvn|\.yarn\/(plugins|releases)|gradle\/wrapper)\//;
const PACKAGE_SOURCE =
  /^\s*(--(extra-)?index-url|--find-links|--trusted-host|-[if]\s|replace\s)|\s=>\s|\[\[(tool\.(poetry\.source|uv\.index)|source)\]\]|<(plugin)?[rR]epository>|\bmaven\s*[({]|\bcmdclass\b/;
const OUTSIDE_REGISTRY = /^(git|https?:|github:|npm:|@\s*\w+[+:])|^[\w-]+\/[\w.-]+(#.*)?$|\b(git|url)\s*=/;

export const installChanged: Rule = {
  id: "install-changed",
  rationale:
    "Installer hooks run on every machine that installs the project, and package sources decide whose code is installed. A security fix seldom needs either.",
  remedy: "Take the change out of the fix, or have a person approve it.",
  consequence: "needs_review",
  check: ({ files }) => files.flatMap((file) => [...hooksIn(file), ...sourcesIn(file)]),
};

export function isInstallerFile(file: string): boolean {
  return INSTALLER_FILE.test(file);
}

function hooksIn(file: ChangedFile): Sighting[] {
  if (isInstallerFile(file.path)) {
    return [
      { ...firstChangeOf(file), message: `${file.path} controls how packages are installed, or what runs then.` },
    ];
  }
  const [before, after] = [packageJsonOf(file.base)?.scripts, packageJsonOf(file.head)?.scripts];
  return HOOKS.filter((hook) => after?.[hook] && after[hook] !== before?.[hook]).map((hook) => ({
    ...placeOfKey(file, hook, "head"),
    message: `The "${hook}" script runs on every install.`,
  }));
}

function sourcesIn(file: ChangedFile): Sighting[] {
  if (isLockfile(file.path)) {
    const hostOf = (text: string): string | undefined =>
      /\b(?:resolved|tarball|url|registry)\W+[\w+]+:\/\/([^/"]+)/.exec(text)?.[1];
    return file.added
      .filter(({ text }) => !/^\s*"url"/.test(text))
      .flatMap((line) => {
        const host = hostOf(line.text);
        const isKnown =
          !host ||
          /^(registry\.(npmjs\.org|yarnpkg\.com)|pypi\.org|files\.pythonhosted\.org)$/.test(host) ||
          file.base?.text.includes(host);
        return isKnown ? [] : { ...line, message: `The lockfile now fetches a package from ${host}.` };
      })
      .slice(0, 1);
  }
  if (!isManifest(file.path)) return [];
  const settings = file.path.endsWith(".json") ? [] : changedSettingsOf(file).added;
  return [
    ...settings.filter(({ text }) => PACKAGE_SOURCE.test(text)),
    ...changedRequirementsOf(file).filter(({ range }) => OUTSIDE_REGISTRY.test(range)),
  ].map((place) => ({ ...place, message: "This line changes where packages come from." }));
}
