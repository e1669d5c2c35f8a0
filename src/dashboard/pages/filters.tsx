import type { VNode } from "preact";
import { compareKeys, type Dimension, DIMENSIONS, keyOf } from "../../canary/report/dimensions.ts";
import { spaced } from "../../ledger/wording.ts";
import { oneLine } from "../../report/plain-text.ts";
import type { Query } from "../route.ts";
import type { View } from "./frame.tsx";

/** The query with one filter set or, without a key, cleared. */
export function narrowed({ links, query }: View, dimension: Dimension, key?: string): Query {
  return { ...(links.combinesFilters ? query : { scope: query.scope }), from: undefined, [dimension]: key };
}

/** Menus of links, which need no script and work in an export too. */
export function Filters(view: View & { page: "overview" | "attempts" }): VNode {
  const { site, links, query, page } = view;
  const { members, canary } = site.assessment(query);
  const all = query.scope === "all";
  return (
    <nav class="filters" aria-label="Filters">
      {canary && (
        <span class="switch">
          <a href={links.to(page)} aria-current={all ? undefined : "true"}>
            Cohort
          </a>
          <a href={links.to(page, { scope: "all" })} aria-current={all ? "true" : undefined}>
            Whole ledger
          </a>
        </span>
      )}
      {DIMENSIONS.map((dimension) => {
        const chosen = query[dimension];
        if (chosen !== undefined) {
          return <Chip text={`${spaced(dimension)}: ${chosen}`} href={links.to(page, narrowed(view, dimension))} />;
        }
        const keys = [...new Set(members.map((member) => keyOf(member, dimension)))].toSorted(compareKeys);
        return (
          keys.length > 1 && (
            <details name="filter">
              <summary>{spaced(dimension)}</summary>
              <div>
                {keys.map((key) => (
                  <a href={links.to(page, narrowed(view, dimension, key))}>{oneLine(key)}</a>
                ))}
              </div>
            </details>
          )
        );
      })}
      {(["stage", "failure_class"] as const).map(
        (name) =>
          query[name] && (
            <Chip
              text={`${name === "stage" ? "passed" : "failed as"}: ${spaced(query[name])}`}
              href={links.to(page, { ...query, from: undefined, [name]: undefined })}
            />
          ),
      )}
    </nav>
  );
}

function Chip({ text, href }: { text: string; href: string }): VNode {
  return (
    <a class="chip" href={href} title="Remove this filter">
      {oneLine(text)} ×
    </a>
  );
}
