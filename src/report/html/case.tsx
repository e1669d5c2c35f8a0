import type { VNode } from "preact";
import type { Attempt } from "../../model/attempt.ts";
import { type Language, languageOf } from "../../model/language.ts";
import { at } from "../../model/wording.ts";
import type { TrialRecord } from "../../record/record.ts";
import { type Case, exposureWindow, harnessText, inWords, QUESTIONS, type Row, routeLines, rowsOf } from "../cases.ts";
import { conventionText } from "../convention.ts";
import { siblingsOf, tallies } from "../evidence.ts";
import { pasteable } from "../pasteable.ts";
import { oneLine } from "../plain-text.ts";
import { withSides } from "../sides.ts";
import { Block, Facts, Input, Note } from "./parts.tsx";

/** All that is known of one alert. */
export function CaseDetail({ record, subject }: { record: TrialRecord; subject: Case }): VNode {
  const { attempt, oracle, introduction } = subject;
  const { alert } = attempt;
  const siblings = siblingsOf([attempt], record.attempts);
  const harness = harnessText(subject);
  const said = (text: string): string => oneLine(withSides(text, record.observations));
  return (
    <>
      <p class="soft">
        {oneLine(alert.tool)} <code>{oneLine(alert.rule)}</code> at <code>{oneLine(at(alert))}</code> on base
        {alert.message && `: ${oneLine(alert.message)}`}
      </p>
      <p class="reason">{said(attempt.reason)}</p>
      {attempt.objections.slice(1).map(({ reason }) => (
        <p>Also: {said(reason)}</p>
      ))}
      <p class="callout">
        <b>Next:</b> {said(attempt.next_step)}
      </p>
      <ul class="tallies">
        {tallies(record.observations, subject).map((tally) => (
          <li>{tally}</li>
        ))}
      </ul>
      {harness && <p class="soft">Harness: {oneLine(harness)}</p>}
      <Comparisons rows={rowsOf(subject)} />
      <Counterexamples rows={rowsOf(subject)} language={languageOf(alert.file)} />
      {oracle?.notes.map((note) => (
        <Note note={note} />
      ))}
      {siblings.length > 0 && (
        <>
          <h3>Same weakness, not fixed</h3>
          <ul>
            {siblings.map(({ place, confirmed }) => (
              <li>
                <code>{oneLine(place)}</code> on base {confirmed && <b class="rejected">confirmed</b>}
              </li>
            ))}
          </ul>
        </>
      )}
      {attempt.convention && (
        <>
          <h3>What the fix teaches</h3>
          <p>{oneLine(conventionText(attempt.convention))}</p>
        </>
      )}
      <Questions answers={attempt.answers} said={said} />
      {attempt.route && <h3>Route: {inWords(attempt.route)}</h3>}
      <Facts facts={routeLines(attempt)} />
      <h3>Limits of this verdict</h3>
      <ul>
        {attempt.untested.map(({ what, covered_by }) => (
          <li>
            Not tested: {oneLine(what)}. <span class="soft">{oneLine(covered_by)}</span>
          </li>
        ))}
        <li>What would overturn it: {oneLine(attempt.overturned_by)}</li>
        {introduction && <li>In the history since {oneLine(exposureWindow(introduction))}</li>}
      </ul>
    </>
  );
}

function Comparisons({ rows }: { rows: Row[] }): VNode | null {
  if (rows.length === 0) return null;
  return (
    <>
      <h3>Before and after</h3>
      <table class="comparisons">
        <thead>
          <tr>
            <th>Input</th>
            <th>Base</th>
            <th>Fix</th>
            <th>Result</th>
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr class={row.flag ? "failing" : undefined}>
              <td>
                <Input text={row.input} />
                {row.detail && (
                  <p class="why">{`${row.kind === "stopped" ? "On base: " : ""}${oneLine(row.detail)}`}</p>
                )}
              </td>
              <td data-revision="Base">{oneLine(row.base)}</td>
              <td data-revision="Fix">{oneLine(row.head)}</td>
              <td class={row.flag ? "word no" : "word yes"}>{row.flag || row.kind}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}

function Counterexamples({ rows, language }: { rows: Row[]; language: Language | undefined }): VNode | null {
  const texts = rows.flatMap((row) => (row.flag && pasteable(row, language)) || []);
  if (texts.length === 0) return null;
  return (
    <section aria-label="To paste">
      <h3>To paste</h3>
      <p class="soft">
        Run these in the package's folder, or with <code>PORT</code> set to that of your own copy of the service. They
        carry no login, and the markers that they name exist only in a replay.
      </p>
      {[...new Set(texts)].map((text) => (
        <Block text={text} />
      ))}
    </section>
  );
}

function Questions({ answers, said }: { answers: Attempt["answers"]; said: (text: string) => string }): VNode {
  return (
    <>
      <h3>The four questions</h3>
      <table class="questions">
        <tbody>
          {QUESTIONS.map(([key, question]) => (
            <tr>
              <th scope="row">{question}</th>
              <td class={`word ${answers[key].answer}`}>
                <b>{answers[key].answer}</b>
              </td>
              <td>{said(answers[key].detail)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
