import type { VNode } from "preact";
import { renderToString } from "preact-render-to-string";
import { at, counted } from "../../model/wording.ts";
import type { TrialRecord } from "../../record/record.ts";
import { casesOf, groupsOf, headline, overallHeadline } from "../cases.ts";
import { failedOutputs, provenance, remarks, replayCommand } from "../evidence.ts";
import { oneLine } from "../plain-text.ts";
import type { View, ViewOptions } from "../view.ts";
import { CaseDetail } from "./case.tsx";
import { Diff } from "./diff.tsx";
import { Head } from "./head.tsx";
import { Block, Facts, Note } from "./parts.tsx";

export const htmlView: View = (record, options) =>
  `<!doctype html>\n${renderToString(<Page record={record} {...options} />)}`;

function Page({ record, recordFile }: { record: TrialRecord } & ViewOptions): VNode {
  const { diff } = record.observations;
  return (
    <html lang="en">
      <Head title={`Fixtrial: ${overallHeadline(record)}`} />
      <body>
        <header>
          <span class="soft">Fixtrial {record.observations.depth}</span>
          {diff?.doubts.map((doubt) => (
            <p class="callout doubt">
              <b>The fixer voiced doubt:</b> {oneLine(doubt)}
            </p>
          ))}
          <h1 class={record.verdict}>{overallHeadline(record)}</h1>
        </header>
        <main>
          {record.attempts.length > 1 ? (
            <Batch record={record} />
          ) : (
            casesOf(record).map((subject) => <CaseDetail record={record} subject={subject} />)
          )}
          {failedOutputs(record.observations).map(({ title, text }) => (
            <section>
              <h2>Output of {oneLine(title)}</h2>
              <Block text={text} />
            </section>
          ))}
          <Diff patch={record.fix.patch} findings={diff?.findings ?? []} />
          <section>
            <h2>This trial</h2>
            {remarks(record).map((note) => (
              <Note note={note} />
            ))}
            <Facts facts={provenance(record)} />
            {recordFile && <Block text={replayCommand(recordFile)} />}
          </section>
        </main>
      </body>
    </html>
  );
}

/** The worst alert of each group is open, and stands for the others. */
function Batch({ record }: { record: TrialRecord }): VNode {
  return (
    <>
      {groupsOf(record).map(({ title, cases }) => (
        <section>
          <h2>
            {oneLine(title)} <span class="soft">({counted(cases.length, "alert")})</span>
          </h2>
          {cases.map((subject, index) => (
            <details open={index === 0}>
              <summary>
                <b class={subject.attempt.verdict}>{headline(subject.attempt)}</b>{" "}
                <code>{oneLine(at(subject.attempt.alert))}</code>
              </summary>
              <CaseDetail record={record} subject={subject} />
            </details>
          ))}
        </section>
      ))}
    </>
  );
}
