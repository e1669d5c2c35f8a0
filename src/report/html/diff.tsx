import { Fragment, type VNode } from "preact";
import type { Finding } from "../../model/review.ts";
import { type Case, inWords } from "../cases.ts";
import { type PatchedFile, patchedFiles, type PatchLine } from "../patch.ts";
import { linesOf, oneLine } from "../plain-text.ts";
import { atSide } from "../sides.ts";
import { type Fault, faultsOf, neverRun } from "./faults.ts";
import { Input } from "./parts.tsx";

/** Past this, a browser is slow to open the page. Files with findings or faults are always shown. */
const MAX_LINES = 5000;

interface Marks {
  findings: Finding[];
  faults: Fault[];
  unrun: Set<PatchLine>;
}

/** The diff, with each finding under its line and each counterexample under the change that it speaks against. */
export function Diff({ patch, findings, cases }: { patch: string; findings: Finding[]; cases: Case[] }): VNode {
  const all = patchedFiles(patch);
  const faults = faultsOf(cases, all);
  const atFault = new Set(faults.flatMap(({ lines }) => lines));
  const unrun = neverRun(cases, all);
  let lines = 0;
  const files = all.filter(
    (file) =>
      (lines += file.hunks.flat().length) <= MAX_LINES ||
      findings.some((found) => file[found.side] === found.file) ||
      file.hunks.flat().some((line) => atFault.has(line)),
  );
  const elsewhere = findings.filter(
    (found) => !files.some((file) => file.hunks.flat().some((line) => isAt(found, file, line))),
  );
  return (
    <section>
      <h2>The diff</h2>
      {elsewhere.map((found) => (
        <p class="callout doubt">
          <code>{oneLine(atSide(found, found.side))}</code>: <FindingText finding={found} />
        </p>
      ))}
      {files.map((file) => (
        <FileDiff file={file} findings={findings} faults={faults} unrun={unrun} />
      ))}
      {all.length === 0 && <p class="soft">The record holds no diff to show.</p>}
      {files.length < all.length && <p class="soft">{all.length - files.length} more files are in the record.</p>}
    </section>
  );
}

function isAt({ side, file, line }: Finding, patched: PatchedFile, numbers: PatchLine): boolean {
  return patched[side] === file && numbers[side] === line;
}

function FileDiff({ file, findings, faults, unrun }: { file: PatchedFile } & Marks): VNode {
  const names = [...new Set([file.base, file.head])].filter((name) => name !== null);
  return (
    <table class="diff">
      <caption>
        <code>{oneLine(names.join(" → "))}</code>
        <span class="soft">{file.base === null ? " added" : file.head === null ? " deleted" : ""}</span>
      </caption>
      <thead>
        <tr>
          <th scope="col">Base</th>
          <th scope="col">Fix</th>
          <td colSpan={2} />
        </tr>
      </thead>
      {file.hunks.map((hunk) => (
        <tbody>
          {hunk.map((line) => (
            <Line
              line={line}
              findings={findings.filter((found) => isAt(found, file, line))}
              faults={faults.filter(({ lines }) => lines.includes(line))}
              unrun={unrun}
            />
          ))}
        </tbody>
      ))}
    </table>
  );
}

function Line({ line, findings, faults, unrun }: { line: PatchLine } & Marks): VNode {
  const { base, head, text } = line;
  const [kind, sign] = base === null ? ["added", "+"] : head === null ? ["removed", "-"] : ["", " "];
  // Of a replacement, only the new lines are at fault.
  const isAtFault =
    findings.some(({ consequence }) => consequence === "rejects") ||
    faults.some(({ lines }) => head !== null || lines.every((each) => each.head === null));
  return (
    <Fragment>
      <tr class={isAtFault ? `${kind} at-fault` : kind || undefined}>
        <td class="number">{base}</td>
        <td class="number">{head}</td>
        <td class="number">{sign}</td>
        <td>
          {linesOf(text)}
          {unrun.has(line) && <span class="unrun">in a branch that never ran</span>}
        </td>
      </tr>
      {findings.map((found) => (
        <tr class="finding">
          <td colSpan={4}>
            <FindingText finding={found} />
          </td>
        </tr>
      ))}
      {faults
        .filter(({ lines }) => lines.at(-1) === line)
        .map(({ flag, input }) => (
          <tr class="fault">
            <td colSpan={4}>
              <b class="rejected">✗ With this change, {flag}:</b> <Input text={input} />
            </td>
          </tr>
        ))}
    </Fragment>
  );
}

function FindingText({ finding }: { finding: Finding }): VNode {
  return (
    <>
      <b class={finding.consequence === "rejects" ? "rejected" : finding.consequence}>{inWords(finding.consequence)}</b>{" "}
      {oneLine(finding.message)} <code class="soft">{oneLine(finding.rule)}</code>
    </>
  );
}
