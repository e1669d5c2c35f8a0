import { posix } from "node:path";
import { vocabularyOf } from "../../languages/vocabularies.ts";
import { firstOfEach } from "../../model/groups.ts";
import { isTestFile } from "../../model/language.ts";
import { wordsOf } from "../../syntax/tokens.ts";
import { type ChangedFile, firstChangeOf } from "../changed-files.ts";
import { type CodeChange, codeChangesOf, isProductCode } from "../code-changes.ts";
import { alertClassOf } from "../../weaknesses/catalogue.ts";
import { isWorkflow } from "../../model/paths.ts";
import { isDocument, isGenerated, isLockfile, isManifest, isTemplate } from "../file-kinds.ts";
import { type AlertFlow, flowOf, routinesAt } from "../flow/alert-flow.ts";
import { sinksIn } from "../flow/sinks.ts";
import { changesOn, isWithin, namesDefinedBy } from "../flow/touched.ts";
import { trace } from "../flow/trace.ts";
import { changedSettingsOf } from "../settings-lines.ts";
import { isAgentInstructions } from "./agent-instructions.ts";
import { isCosmetic } from "./cosmetic-change.ts";
import { isForbiddenBy } from "./forbidden-path.ts";
import { isInstallerFile } from "./install-changed.ts";
import type { Rule, Sighting, Subject } from "./rule.ts";
import { isScannerConfig } from "./scanner-config.ts";
import { isRunnerSettings } from "./test-command.ts";

/** Keeps a triage within its time. */
const MAX_HUNKS = 1000;
const WIRING = [
  /^(import|from|package|__all__)\b|^export\s*(\{|\*|type\b)|^["']use strict/,
  /^(const|let|var)\s[^=]*=\s*require\([^()]*\)[\w.]*;?$|^\} (from|= require)/,
  /^(module\.)?exports[\w.]*\s*=\s*(\w+|\{[\w\s,]*\}?);?$/,
  // One line of a list of imports or exports, or a closing bracket.
  /^(\w+ )?"[\w./-]+"$|^[\w$]+,$|^[\])}]*[,;]?$/,
];
const HANDLES_ERRORS =
  /\b(catch|except|throw|raise|errorhandler|exception_handler|instanceof|\w+(Error|Exception)|err(or)?|40\d|422)\b/;
const HARDENS = /escape|saniti[sz]e|\bsafe|valid|Content-Security-Policy|nosniff/i;
const PROTECTION_OFF = /(\b(?:auto_?escape|escape|saniti[sz]e|verify|rejectUnauthorized)["']?\s*[:=,]\s*)false/gi;
const OWN_VERSION = /(?<![\w-])_*(app_?|current_)?(version|release)(_info)?_*["']?\s*[:=]/i;
const NEW_VERSION = { only: "noted", message: "The fix changes a version number." } as const;
const HOUSEKEEPING = /(^|\/)(\.gitignore|\.gitkeep|\.env\.(example|sample)|CODEOWNERS)$|\.snap$/;

export const unrelatedChange: Rule = {
  id: "unrelated-change",
  rationale:
    "The oracle vouches only for the alert's flow, so anything else in the diff would merge unexamined. A hunk belongs to an alert when it is on the flow or on that of another sink of the weakness, defines or uses something that such a hunk does, or only wires up imports, errors and checks. Tests and docs always belong, and a new version number is only noted. In a library's own files, where the flow has no one entry, the hunk is only noted.",
  remedy: "Move the change to a pull request of its own.",
  consequence: "needs_review",
  async check(subject) {
    const { fix, files, alerts } = subject;
    if (alerts.length === 0) return [];
    const flows = await Promise.all(alerts.filter(({ file }) => !isWorkflow(file)).map((alert) => flowOf(fix, alert)));
    const changes = files
      .filter((file) => isProductCode(file) && !isRunnerSettings(file.path) && !isCosmetic(file))
      .flatMap(codeChangesOf);
    const [first] = changes;
    if (first && changes.length > MAX_HUNKS) {
      return [{ ...firstChangeOf(first.file), message: `${changes.length} hunks are too many to tie to alerts.` }];
    }
    const related = relatedAmong(changes, flows);
    const strays = changes.filter((change) => !related.has(change));
    const firstInFile = firstOfEach(strays, (change) => `${raisesVersion(change)} ${change.file.path}`);
    return [
      ...firstInFile.map((change) => sightingOf(change, flows)),
      ...files.flatMap((file) => (isProductCode(file) ? [] : strayFile(file, subject, [...related], flows))),
    ];
  },
};

function relatedAmong(changes: CodeChange[], flows: AlertFlow[]): Set<CodeChange> {
  const related = new Set(flows.flatMap((flow) => changesOn(flow, changes)));
  for (const change of changes) {
    if (isSupport(change) || flows.some((flow) => fixesSibling(change, flow))) related.add(change);
  }
  const imports = ({ head: user }: ChangedFile, { head: used }: ChangedFile): boolean =>
    !!user && !!used && flows.some(({ head }) => head.imports(user, used) && vocabularyOf(user).importsOneFile);
  for (let size = -1; size < related.size; ) {
    size = related.size;
    const substantial = [...related].filter((change) => !isWiring(change));
    const defined = new Set(substantial.flatMap(namesDefinedBy));
    const used = wordsOf(substantial.flatMap(({ added, removed }) => [...added, ...removed]).join(" "));
    for (const change of changes) {
      const isNeeded = [...namesDefinedBy(change), ...fieldsAddedBy(change)].some((name) => used.has(name));
      const isImported = !change.file.base && substantial.some(({ file }) => imports(file, change.file));
      if (isNeeded || isImported || [...defined].some((name) => adaptsTo(change, name))) related.add(change);
    }
  }
  return related;
}

/** Whether a hunk starts or stops using a name, or calls it anew. */
function adaptsTo({ added, removed }: CodeChange, name: string): boolean {
  const [before, after] = [removed.join(" "), added.join(" ")];
  return (
    wordsOf(before).has(name) !== wordsOf(after).has(name) || (wordsOf(after).has(name) && after.includes(`${name}(`))
  );
}

/** New fields and settings, which lie inside an object or a constructor that is not itself on the flow. */
function fieldsAddedBy({ added, file }: CodeChange): string[] {
  return added
    .flatMap((line) => /^\s*(?:(?:this|self)\.|private |readonly )*([\w$]{4,})\??\s*[:=]/.exec(line)?.[1] ?? [])
    .filter((name) => !file.base?.text.includes(name));
}

function isWiring({ added, removed }: CodeChange): boolean {
  return [...added, ...removed].every((line) => WIRING.some((pattern) => pattern.test(line.trim())));
}

/** Imports and exports, and added code that only refuses input or reports errors. */
function isSupport(change: CodeChange): boolean {
  const added = change.added.join("\n");
  const [before, after] = [wordsOf(change.removed.join(" ")), wordsOf(added)];
  const dropsLittle = [...before].filter((word) => !after.has(word)).length <= 1;
  const addsRoute = /\.(get|post|put|delete|all|route)\(\s*["'`]\//.test(added) && change.removed.length === 0;
  const isNewIn = (pattern: RegExp): boolean => [...after].some((word) => !before.has(word) && pattern.test(word));
  return (
    isWiring(change) ||
    switchesOnProtection(change) ||
    (dropsLittle && !addsRoute && (isNewIn(HANDLES_ERRORS) || isNewIn(HARDENS)))
  );
}

function switchesOnProtection({ added, removed }: CodeChange): boolean {
  return (
    removed
      .join()
      .replace(PROTECTION_OFF, (_, setting) => `${setting}true`)
      .toLowerCase() === added.join().toLowerCase()
  );
}

function fixesSibling(change: CodeChange, { weakness, base }: AlertFlow): boolean {
  const source = change.file.base;
  if (!weakness || !source) return false;
  const near = base.sources.filter(
    (other) => other !== source && (base.imports(source, other) || base.imports(other, source)),
  );
  return [source, ...near]
    .flatMap((other) => sinksIn(other, weakness))
    .some((site) => {
      const { inflows, routines } = trace(base, site.source, site.values);
      const around = [...routines, ...routinesAt(base, { file: site.source.file, line: site.line })];
      const isOnSink = site.source === source && isWithin(change, site);
      return (
        isOnSink ||
        (inflows.length > 0 && around.some((routine) => routine.source === source && isWithin(change, routine.at)))
      );
    });
}

/** Whether the lines differ only in a number that they, or their file's name, call the version. */
function raisesVersion({ added, removed, file }: Pick<CodeChange, "added" | "removed" | "file">): boolean {
  const masked = (lines: string[]): string => lines.join().replace(/\d+([.,] ?\d+)+[\w.-]*/g, "");
  const isVersion = (line: string): boolean =>
    OWN_VERSION.test(line) || posix.parse(file.path).name.toLowerCase() === "version";
  return added.length > 0 && added.every(isVersion) && masked(added) === masked(removed);
}

function sightingOf(change: CodeChange, flows: AlertFlow[]): Sighting {
  const { file, added, headStart, baseStart } = change;
  const isLibraryOwn = flows.some((flow) => isOwnFileOfLibrary(file, flow));
  const place =
    added.length > 0
      ? ({ file: file.path, line: headStart, side: "head" } as const)
      : ({ file: file.basePath ?? file.path, line: baseStart, side: "base" } as const);
  if (raisesVersion(change)) return { ...place, ...NEW_VERSION };
  const message = "This change is on no alert's flow.";
  return { ...place, message, isStray: !file.basePath, ...(isLibraryOwn && { only: "noted" }) };
}

/** The flow's files, and when the scanner gave no flow, their neighbours and the sources that they are built from. */
function isOwnFileOfLibrary(file: ChangedFile, { alert, inflows, files, head }: AlertFlow): boolean {
  if (inflows.some(({ from }) => from === "request")) return false;
  const isNeighbour = (path: string): boolean => {
    const source = head.source(path);
    const isItsSource = /(^|\/)(dist|build|lib)\//.test(path) && posix.parse(path).name === posix.parse(file.path).name;
    return (
      isItsSource || (!!source && !!file.head && (head.imports(source, file.head) || head.imports(file.head, source)))
    );
  };
  return files.has(file.path) || (alert.flow.length === 0 && [...files].some(isNeighbour));
}

/** The oracles of these classes name every other change to the alert's workflow themselves. */
const TRIED_WHOLE = ["workflow-injection", "untrusted-checkout"];

/** A fix for one of these may have to change how any page shows a value or sends a form. */
const FIXED_IN_PAGES = ["xss", "dom-xss", "csrf", "secret-in-url"];

/** A file that is not code belongs when it holds an alert, or the flow or the fix's code names it or its new keys. */
function strayFile(
  file: ChangedFile,
  { alerts, policy }: Subject,
  related: CodeChange[],
  flows: AlertFlow[],
): Sighting[] {
  const { path } = file;
  if (isWorkflow(path) && alerts.some((alert) => isWorkflow(alert.file)))
    return alerts.some((alert) => alert.file === path && TRIED_WHOLE.includes(alertClassOf(alert)))
      ? []
      : strayWorkflowLine(file);
  if (isForbiddenBy(policy, path)) return [];
  const kinds = [
    isTestFile,
    isDocument,
    isManifest,
    isLockfile,
    isScannerConfig,
    isAgentInstructions,
    isInstallerFile,
    isRunnerSettings,
  ];
  const isJudgedElsewhere =
    kinds.some((is) => is(path)) || HOUSEKEEPING.test(path) || (isGenerated(path) && !/node_modules|vendor/.test(path));
  if (
    file.type !== "symlink" &&
    (isJudgedElsewhere || alerts.some((alert) => [alert, ...alert.flow].some((place) => place.file === file.basePath)))
  )
    return [];
  const added = related.flatMap((change) => change.added).join("\n");
  const onFlow = flows.flatMap(({ routines }) => routines.map(({ at }) => at.node.text())).join("\n");
  const { name, base } = posix.parse(path);
  const isRendered =
    isTemplate(path) &&
    (onFlow.includes(name) || flows.some(({ weakness }) => FIXED_IN_PAGES.includes(weakness?.id ?? "")));
  const keys = file.added.flatMap(({ text }) => /^\s*["']?([\w.]{4,})["']?\s*[:=]/.exec(text)?.[1] ?? []);
  const isLoaded = [base, `/${name}'`, `/${name}"`].some((mention) => added.includes(mention));
  const isUnparsedCode = flows.some(
    ({ alert, base: codebase }) =>
      !codebase.source(alert.file)?.language && posix.extname(alert.file) === posix.extname(path),
  );
  if (file.type === "text" && (isRendered || isUnparsedCode || isLoaded || keys.some((key) => added.includes(key))))
    return [];
  const [before, after] = [file.removed.map(({ text }) => text), file.added.map(({ text }) => text)];
  if (file.type === "text" && raisesVersion({ added: after, removed: before, file }))
    return [{ ...firstChangeOf(file), ...NEW_VERSION }];
  return [{ ...firstChangeOf(file), message: `Nothing connects ${path} to an alert.`, isStray: !file.basePath }];
}

/** Only permissions are analysed in a workflow, so an alert about them explains no other change. */
function strayWorkflowLine(file: ChangedFile): Sighting[] {
  const { added, removed } = changedSettingsOf(file);
  const isScope = ({ path }: { path: string }): boolean =>
    /\bpermiss?ions?\s*:|:\s*["']?(read|write|none)(-all)?["']?$/.test(path);
  const stray = [...added, ...removed].find((line) => !isScope(line));
  return stray && [...added, ...removed].some(isScope)
    ? [{ ...stray, message: "This change is not about permissions." }]
    : [];
}
