import { Fragment, type VNode } from "preact";
import type { Finding } from "../../model/review.ts";
import { at } from "../../model/wording.ts";
import { inWords } from "../cases.ts";
import { type PatchedFile, patchedFiles, type PatchLine } from "../patch.ts";
import { linesOf, oneLine } from "../plain-text.ts";

/** Past this, a browser is slow to open the page. Files with findings are always shown. */
const MAX_LINES = 5000;

/** The diff, with each finding under its line. */
export function Diff({ patch, findings }: { patch: string; findings: Finding[] }): VNode {
  const all = patchedFiles(patch);
  let lines = 0;
  const files = all.filter(
    (file) =>
      (lines += file.hunks.flat().length) <= MAX_LINES || findings.some((found) => file[found.side] === found.file),
  );
  const elsewhere = findings.filter(
    (found) => !files.some((file) => file.hunks.flat().some((line) => isAt(found, file, line))),
  );
  return (
    <section>
      <h2>The diff</h2>
      {elsewhere.map((found) => (
        <p class="callout doubt">
          <code>{oneLine(at(found))}</code> on {found.side}: <FindingText finding={found} />
        </p>
      ))}
      {files.map((file) => (
        <FileDiff file={file} findings={findings} />
      ))}
      {all.length === 0 && <p class="soft">The record holds no diff to show.</p>}
      {files.length < all.length && <p class="soft">{all.length - files.length} more files are in the record.</p>}
    </section>
  );
}

function isAt({ side, file, line }: Finding, patched: PatchedFile, numbers: PatchLine): boolean {
  return patched[side] === file && numbers[side] === line;
}

function FileDiff({ file, findings }: { file: PatchedFile; findings: Finding[] }): VNode {
  const names = [...new Set([file.base, file.head])].filter((name) => name !== null);
  return (
    <table class="diff">
      <caption>
        <code>{oneLine(names.join(" → "))}</code>
        <span class="soft">{file.base === null ? " added" : file.head === null ? " deleted" : ""}</span>
      </caption>
      {file.hunks.map((hunk) => (
        <tbody>
          {hunk.map((line) => (
            <Fragment>
              <Line line={line} />
              {findings
                .filter((found) => isAt(found, file, line))
                .map((found) => (
                  <tr class="finding">
                    <td colSpan={4}>
                      <FindingText finding={found} />
                    </td>
                  </tr>
                ))}
            </Fragment>
          ))}
        </tbody>
      ))}
    </table>
  );
}

function Line({ line: { base, head, text } }: { line: PatchLine }): VNode {
  const [kind, sign] = base === null ? ["added", "+"] : head === null ? ["removed", "-"] : [undefined, " "];
  return (
    <tr class={kind}>
      <td class="number">{base}</td>
      <td class="number">{head}</td>
      <td class="number">{sign}</td>
      <td>{linesOf(text)}</td>
    </tr>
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
