import type { VNode } from "preact";
import type { Member } from "../../canary/report/members.ts";
import { fateOf, resultOf } from "../../ledger/wording.ts";
import { oneLine } from "../../report/plain-text.ts";
import type { Links } from "../route.ts";
import { Filters } from "./filters.tsx";
import { Frame, type View } from "./frame.tsx";

const ROWS = 100;
const COLUMNS = ["Attempt", "Date", "Class", "Repository", "Alert", "Fixer", "Result", "Since"];

export function AttemptsPage(view: View): VNode {
  const { site, links, query } = view;
  const members = site.select(query);
  const waiting = members.filter(({ tracked }) => !tracked);
  const ordered = [...members.filter(({ tracked }) => tracked).reverse(), ...waiting];
  const from = /^\d{1,9}$/.test(query.from ?? "") ? Number(query.from) : 0;
  const rows = ordered.slice(from, from + ROWS);
  const pageAt = (start: number): string =>
    links.to("attempts", { ...query, from: start > 0 ? String(start) : undefined });
  return (
    <Frame {...view} title="Attempts">
      <Filters {...view} page="attempts" />
      <section class="card list">
        <table>
          <thead>
            <tr>
              {COLUMNS.map((name) => (
                <th scope="col">{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((member) => (
              <Row member={member} links={links} />
            ))}
          </tbody>
        </table>
      </section>
      <p class="pages">
        <span class="soft">
          {rows.length > 0 ? `${from + 1}–${from + rows.length} of ${members.length}` : "None match."}
        </span>
        {from > 0 && <a href={pageAt(from - ROWS)}>Newer</a>}
        {from + ROWS < members.length && <a href={pageAt(from + ROWS)}>Older</a>}
      </p>
    </Frame>
  );
}

function Row({ member: { about, tracked }, links }: { member: Member; links: Links }): VNode {
  const id = tracked?.attempt.attempt_id;
  const result = tracked ? resultOf(tracked) : { text: "no attempt", verdict: "soft" };
  return (
    <tr>
      <td>
        {id !== undefined && (
          <a href={links.to("attempt", { id })}>
            <code>{oneLine(id)}</code>
          </a>
        )}
      </td>
      <td class="soft">{tracked?.at.slice(0, 10)}</td>
      <td>{oneLine(about.alert_class)}</td>
      <td>{oneLine(about.repository ?? "")}</td>
      <td>
        <code>{oneLine(about.place ?? "")}</code>
      </td>
      <td>{oneLine(about.fixer ?? "")}</td>
      <td class={result.verdict}>{result.text}</td>
      <td>{tracked && oneLine(fateOf(tracked))}</td>
    </tr>
  );
}
