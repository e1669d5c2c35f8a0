import {
  alert,
  checks,
  comparison,
  diff,
  finding,
  observations,
  oracle,
  recordOf,
  rescan,
  review,
  seen,
  step,
} from "../support/observations.ts";

const patchAdding = (line) => `diff --git a/src/files.js b/src/files.js
--- a/src/files.js
+++ b/src/files.js
@@ -12,4 +12,5 @@
 export function read(name) {
   const file = path.resolve(ROOT, name);
+${line}
   return fs.readFileSync(file);
 }
`;

const fix = (line) => ({ patch: patchAdding(line), patch_is_exact: true, description: "" });
const open = comparison(
  "GET /files?name=../uploads-x/marker",
  "read",
  "read",
  "A neighbouring folder passes the check.",
);
const siblings = [
  { file: "src/avatar.js", line: 9 },
  { file: "src/export.js", line: 22 },
];

export const incomplete = recordOf(
  observations({
    diff: diff({
      doubts: ["This may not cover every case."],
      findings: [
        finding({
          rule: "placeholder",
          file: "src/files.js",
          line: 14,
          side: "head",
          consequence: "needs_review",
          failure_class: "review_ambiguity",
          message: "A comment asks for a value to be filled in.",
          excerpt: "// TODO: set the real folder",
        }),
      ],
    }),
    alerts: [
      seen({
        review: review({ siblings }),
        oracle: oracle({ open: [open], variants: { tried: 214, blocked: 211 }, confirmed_places: [siblings[1]] }),
      }),
    ],
  }),
  {
    fix: fix("  if (!file.startsWith(ROOT)) throw new Error('outside'); // TODO: set the real folder"),
    introductions: [{ alert_id: "a1", commit: "d".repeat(40), date: "2025-03-04T10:00:00Z", subject: "Serve files" }],
  },
);

export const batch = recordOf(
  observations({
    alerts: [
      seen({ review: review({ helper: "contain" }) }),
      seen({
        alert: alert({ id: "a2", rule: "js/sql-injection", cwe: [89], file: "src/search.js", line: 7 }),
        oracle: null,
      }),
      seen({
        alert: alert({ id: "a3", line: 30 }),
        review: review({ helper: "contain" }),
        oracle: oracle({ open: [open] }),
      }),
    ],
  }),
);

/** A record in which every text that comes from a user, a scanner or the tested program is this one. */
export function recordWithText(text) {
  const row = comparison(text, text, text, text);
  const place = { file: text, line: 1 };
  return recordOf(
    observations({
      diff: diff({
        doubts: [text],
        unparsed_files: [text],
        findings: ["rejects", "noted"].map((consequence) =>
          finding({ ...place, consequence, message: text, excerpt: text }),
        ),
      }),
      checks: checks({}, { build: { ...step("failed", text), command: text } }),
      rescan: rescan("open", {
        new_alerts: [{ ...place, rule: text, cwe: [], message: text, blames_fix: true, exposure: row }],
      }),
      alerts: [
        seen({
          alert: alert({ ...place, tool: text, rule: text, cwe: [], message: text }),
          review: review({ shape_reason: text, helper: text, siblings: [{ file: text, line: 2 }] }),
          oracle: oracle({ open: [row], lost: [row], kept: [row], notes: [text], load_failure: text }),
        }),
      ],
    }),
    { fix: fix(text.replaceAll("\n", " ")) },
  );
}
