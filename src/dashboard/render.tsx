import type { VNode } from "preact";
import { renderToString } from "preact-render-to-string";
import type { Ledger } from "../ledger/ledger.ts";
import { recordNamed } from "../ledger/trial-entries.ts";
import { htmlView } from "../report/html/page.tsx";
import { AttemptPage } from "./pages/attempt.tsx";
import { AttemptsPage } from "./pages/attempts.tsx";
import { OverviewPage } from "./pages/overview.tsx";
import type { Links, Route } from "./route.ts";
import type { Site } from "./site.ts";

/** Undefined when there is no such page. */
export async function renderPage(
  { page, query }: Route,
  site: Site,
  links: Links,
  ledger: Ledger,
): Promise<string | undefined> {
  const view = { site, links, query };
  const whole = (root: VNode): string => `<!doctype html>\n${renderToString(root)}`;
  if (page === "overview") return whole(<OverviewPage {...view} />);
  if (page === "attempts") return whole(<AttemptsPage {...view} />);
  if (page === "attempt") {
    const tracked = site.attempt(query);
    return tracked && whole(<AttemptPage {...view} tracked={tracked} />);
  }
  const record = /^[0-9a-f]{64}$/.test(query.id ?? "") ? await recordNamed(ledger, query.id) : undefined;
  return record && htmlView(record, {});
}
