import { readFileSync } from "node:fs";
import { ALERTS, APP, exampleRepository } from "../support/example.ts";
import { temporaryFolder } from "../support/repository.ts";
import { alertWith, publishable, pullWith, standIn } from "./stand-in.ts";

export const MANUALS = "src/manuals.js";

/** Compares a prefix without a separator. */
export const INCOMPLETE = {
  [MANUALS]: APP[MANUALS].replace(
    "  return readFile",
    '  if (!file.startsWith(MANUALS)) throw new RangeError("no");\n$&',
  ),
};

/**
 * The bundled example with a pull request, and a clone that has neither its head nor the scanned commit. The scan is
 * newer than the pull request's base, and has the alert two lines further down.
 */
export async function projectWith(changes, pull = {}) {
  const upstream = exampleRepository();
  const clone = temporaryFolder();
  upstream.git("clone", "--quiet", `file://${upstream.dir}`, clone);
  const head = upstream.branch("fix", changes);
  const scanned = upstream.commit({ [MANUALS]: `// Manuals.\n\n${APP[MANUALS]}` });

  const sarif = JSON.parse(
    readFileSync(ALERTS, "utf8").replace(/(?<=manuals\.js" }, "region": { "startLine": )8/g, "10"),
  );
  sarif.runs[0].results[0].properties = [{ "github/alertNumber": 3 }];
  const alerts = [
    alertWith({ number: 5, path: "README.md", line: 1, commit: scanned }),
    alertWith({ number: 4, path: "src/pictures.js", line: 7, commit: scanned }),
    alertWith({ line: 10, commit: scanned }),
  ];
  const hub = await standIn({
    ...publishable(pullWith({ base: upstream.base, head, ...pull })),
    "pulls/list-commits": [{ commit: { message: "Initial plan" } }],
    "code-scanning/list-alerts-for-repo": alerts,
    "code-scanning/get-alert": ({ alert_number }) => alerts.find(({ number }) => number === alert_number),
    "code-scanning/list-recent-analyses": [
      { id: 9, commit_sha: "c".repeat(40), category: "/language:javascript" },
      { id: 8, commit_sha: scanned, category: "/language:python" },
      { id: 7, commit_sha: scanned, category: "/language:javascript" },
    ],
    "code-scanning/get-analysis": ({ analysis_id }) => (analysis_id === 7 ? sarif : undefined),
  });
  const git = (...args) => upstream.git("-C", clone, ...args);
  git("config", `url.file://${upstream.dir}.insteadOf`, `${hub.web}/acme/shelf.git`);
  const run = (args, env = {}) => upstream.run([...args, "--repo", clone], { ...hub.env, ...env });
  return { ...hub, upstream, clone, git, head, alerts, run, stateDir: upstream.stateDir };
}
