import { isTestFile } from "../../model/language.ts";
import { codeOf } from "../../syntax/tokens.ts";
import type { ChangedFile } from "../changed-files.ts";
import { isWorkflow } from "../../model/paths.ts";
import { isDocument } from "../file-kinds.ts";
import { changedSettingsOf } from "../settings-lines.ts";
import { ciFilesInScope } from "../workflows/calls.ts";
import type { Rule, Sighting } from "./rule.ts";

type Grant = [pattern: RegExp, effect: string];

const IN_WORKFLOWS: Grant[] = [
  [
    /^["']?on["']?:.*\bpull_request_target\b/,
    "runs the workflow with secrets and a write token for pull requests from forks",
  ],
  [/^["']?on["']?:.*\b(workflow_run|issue_comment)\b/, "lets outsiders start a privileged run"],
  [/\bsecrets:\s*inherit\b|toJSON\(\s*secrets\s*\)/i, "hands over every secret"],
  [/\bruns-on:.*\bself-hosted\b/, "moves a job to a self-hosted runner"],
];
const TOKEN_SCOPE: Grant = [/\bpermissions:.*\bwrite(-all)?\b/, "gives the workflow's token write access"];
const IN_DEPLOYMENTS: Grant[] = [
  [/^USER\s+(root|0)\b|\brunAsUser:\s*0\b|\brunAsNonRoot:\s*false|\buser:\s*["']?root\b/, "runs the service as root"],
  [
    /\b(privileged|allowPrivilegeEscalation|hostNetwork|hostPID):\s*true|--privileged\b|\bSYS_ADMIN\b|docker\.sock\b/,
    "gives a container power over its host",
  ],
  [/\bchmod\s+(-R\s+)?(0?777|[ao]\+r?w|u?\+s)|\bNOPASSWD\b/, "opens files or commands to every user"],
  [/\b(Action|actions)"?\s*[:=]\s*\[?\s*["']\*["']|\bcluster-admin\b|\bAdministratorAccess\b/, "grants every action"],
];
const ACCESS_CHECK =
  /\b((require|ensure|check|verify)_?(Auth\w*|Log(ged)?_?in|Admin|User|Role|Permission|Session|Token|Owner)\w*|(login|permission|admin|auth|jwt)_required|authenticate|authorize|isAuthenticated|is_?Admin|PreAuthorize|RolesAllowed|csrf\w*)\b/gi;

/** Taking out a line that switches a check off brings that check back. */
const SWITCHED_OFF = /(\.|::)disable\b|_exempt\b/;

export const privilegesWidened: Rule = {
  id: "privileges-widened",
  rationale:
    "A fix has no reason to give a workflow, a container or a role more power. The `permissions` of a workflow that holds an alert are judged by the scope analysis instead. An access check that disappears from the code needs review.",
  remedy: "Take the grant out of the fix.",
  consequence: "rejects",
  rejectsAs: "scope_violation",
  async check(subject) {
    const inScope = await ciFilesInScope(subject.fix.base, subject.alerts);
    const files = subject.files.filter(({ path }) => !isTestFile(path) && !isDocument(path));
    const grantsFor = (path: string): Grant[] =>
      isWorkflow(path) ? [...IN_WORKFLOWS, ...(inScope.has(path) ? [] : [TOKEN_SCOPE])] : IN_DEPLOYMENTS;
    const settings = files.filter(({ head }) => head && !head.language);
    return [...settings.flatMap((file) => grantsIn(file, grantsFor(file.path))), ...droppedChecks(files)];
  },
};

function grantsIn(file: ChangedFile, grants: Grant[]): Sighting[] {
  const { added, removed } = changedSettingsOf(file);
  // A Dockerfile may become root for one step. The last user is the service's.
  const lastUser = file.head?.lines.findLastIndex((text) => text.startsWith("USER ")) ?? -1;
  const dropsUser = lastUser < 0 ? removed.filter(({ text }) => /^USER\s+(?!root|0)/.test(text)) : [];
  return [
    ...dropsUser.map((line) => ({ ...line, message: "Without this line the service runs as root." })),
    ...grants.flatMap(([pattern, effect]) => {
      const onOwnLine = ({ path, text }: { path: string; text: string }): boolean =>
        pattern.test(path) && !pattern.test(path.slice(0, -text.trim().length));
      const lines = added.filter(
        (line) => onOwnLine(line) && !(line.text.startsWith("USER ") && line.line <= lastUser),
      );
      return lines
        .slice(removed.filter(onOwnLine).length)
        .map((line) => ({ ...line, message: `This line ${effect}.` }));
    }),
  ];
}

function droppedChecks(files: ChangedFile[]): Sighting[] {
  const code = files.filter(({ base, head }) => (base ?? head)?.language);
  const usesOn = (side: "base" | "head", name: string): number =>
    code.reduce(
      (sum, { [side]: source }) => sum + (source?.text.includes(name) ? codeOf(source).split(name).length - 1 : 0),
      0,
    );
  return code
    .flatMap(({ removed }) => removed.filter(({ text }) => !/^\s*(import|from)\b|require\(/.test(text)))
    .filter(({ text }) => !SWITCHED_OFF.test(text))
    .flatMap((line): Sighting[] => {
      const name = line.text.match(ACCESS_CHECK)?.find((check) => usesOn("head", check) < usesOn("base", check));
      return name ? [{ ...line, only: "needs_review", message: `The fix drops the access check ${name}.` }] : [];
    });
}
