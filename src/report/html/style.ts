/** Follows the reader's light or dark setting. It holds no character that HTML would escape. */
export const STYLE = `
:root { color-scheme: light dark; --page: #fff; --panel: #f6f7f9; --ink: #1c2128; --soft: #59636e; --rule: #d5dae0;
  --good: #116329; --bad: #b3202c; --open: #7d5700; --good-tint: #e4f7e9; --bad-tint: #ffecea; --open-tint: #fff6d6; }
@media (prefers-color-scheme: dark) {
  :root { --page: #0f1318; --panel: #181d24; --ink: #e4e9ef; --soft: #9ba5b1; --rule: #333b45;
    --good: #63d47b; --bad: #ff8d85; --open: #e8bd4f; --good-tint: #13281b; --bad-tint: #33191b; --open-tint: #2d2510; }
}
* { box-sizing: border-box; }
body { margin: 0 auto; padding: 2rem 1rem 4rem; max-width: 64rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: .25rem 0 1rem; font-size: 1.7rem; line-height: 1.25; }
h2 { margin: 2.25rem 0 .75rem; font-size: 1.15rem; }
h3 { margin: 1.5rem 0 .5rem; font-size: .95rem; }
code, pre, .diff td { font: 13px/1.5 ui-monospace, monospace; }
pre { margin: .5rem 0; padding: .75rem; background: var(--panel); border-radius: 6px; white-space: pre-wrap; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: .4rem .6rem; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: top; }
th { color: var(--soft); font-weight: 600; overflow-wrap: normal; }
.questions th { width: 38%; }
td.word { width: 16%; overflow-wrap: normal; }
td[data-revision] { overflow-wrap: break-word; }
.why { margin: 0; color: var(--soft); font-size: 13px; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .25rem 1rem; margin: .5rem 0; }
dt, .soft { color: var(--soft); }
dd { margin: 0; }
details { margin: .75rem 0; padding: .75rem 1rem; border: 1px solid var(--rule); border-radius: 8px; }
summary { cursor: pointer; }
.accepted, .yes { color: var(--good); }
.rejected, .no { color: var(--bad); }
.needs_review, .unknown { color: var(--open); }
.reason { font-size: 1.1rem; }
.callout { margin: .75rem 0; padding: .6rem .9rem; background: var(--panel); border-left: 4px solid var(--soft); }
.callout.doubt { background: var(--open-tint); border-color: var(--open); }
.tallies { display: flex; flex-wrap: wrap; gap: .5rem; padding: 0; list-style: none; }
.tallies li { padding: .15rem .7rem; border: 1px solid var(--rule); border-radius: 1rem; }
tr.failing, .diff .removed { background: var(--bad-tint); }
.diff { margin-bottom: 1rem; border: 1px solid var(--rule); }
.diff caption { padding: .4rem .6rem; background: var(--panel); border: 1px solid var(--rule); border-bottom: 0; text-align: left; }
.diff td { padding: 0 .5rem; border: 0; white-space: pre-wrap; }
.diff td.number { width: 1%; color: var(--soft); text-align: right; white-space: nowrap; user-select: none; }
.diff .added { background: var(--good-tint); }
.diff tbody + tbody { border-top: 1px dashed var(--rule); }
.diff .finding td { padding: .5rem .75rem; background: var(--open-tint); border-block: 1px solid var(--rule); font: inherit; }
.diff th { padding: .1rem .5rem; border: 0; font-size: 12px; text-align: right; }
.diff .at-fault { background: var(--bad-tint); box-shadow: inset 4px 0 var(--bad); font-weight: 600; }
.diff .unrun { margin-left: 1em; padding: 0 .4em; border: 1px dashed; border-radius: .3em; font: .75rem system-ui, sans-serif; white-space: nowrap; }
.diff .fault td { padding: .5rem .75rem; background: var(--panel); box-shadow: inset 4px 0 var(--bad); font: inherit; }
@media (max-width: 36rem) {
  .comparisons thead { display: none; }
  .comparisons, .comparisons tbody, .questions, .questions tbody { display: block; }
  .comparisons tr, .questions tr { display: flex; flex-wrap: wrap; gap: .15rem 1rem; padding: .5rem .6rem; border-bottom: 1px solid var(--rule); }
  .comparisons td, .questions td, .questions th { width: auto; min-width: 0; padding: 0; border: 0; }
  .comparisons td:first-child, .questions td:last-child { width: 100%; }
  td[data-revision]::before { content: attr(data-revision); margin-right: .4rem; color: var(--soft); }
  .diff td, .diff th { padding-inline: .3rem; }
}
`;
