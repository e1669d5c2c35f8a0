// Times `verify --pr` and `publish` against a loopback GitHub, which answers as the tests' stand-in does.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { withScratch } from "../src/process/scratch.ts";
import { checkRequest, replyFor } from "../test/github/contract.ts";
import { alertWith, publishable, pullWith, TOKEN } from "../test/github/stand-in.ts";
import { answerOf, assertSound, execute, report, seconds } from "./measure.ts";
import { argumentsOf, service, type Trial } from "./projects.ts";

let replies = {};
const server = createServer(async (request, response) => {
  const sent = await text(request);
  const body = sent ? JSON.parse(sent) : undefined;
  const url = new URL(String(request.url).replace("/api/v3", ""), web);
  const { operation, parameters } = checkRequest(request.method, url, body);
  const given = replies[operation.operationId] ?? assert.fail(`No reply for ${operation.operationId}`);
  const type = request.headers.accept === "application/sarif+json" ? request.headers.accept : "application/json";
  const status = operation.responses[201] ? 201 : 200;
  const reply = replyFor(operation, status, type, typeof given === "function" ? given({ ...parameters, body }) : given);
  response.writeHead(status, { "content-type": type }).end(JSON.stringify(reply));
});
await once(server.listen(0, "127.0.0.1"), "listening");
const web = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
const unset = { GITHUB_API_URL: "", GH_ENTERPRISE_TOKEN: "", GITHUB_ENTERPRISE_TOKEN: "", GH_TOKEN: "", CI: "" };
const env = { ...unset, GITHUB_SERVER_URL: web, GITHUB_TOKEN: TOKEN };
const pull = ["--pr", `${web}/acme/shelf/pull/12`];

/** A pull request that claims every alert of the trial's scan. */
async function repliesFor(trial: Trial, comments: object[]) {
  const [base, head] = (await execute(["git", "rev-parse", trial.base, trial.head], { cwd: trial.repo })).stdout.split(
    "\n",
  );
  const sarif = JSON.parse(readFileSync(trial.alerts, "utf8"));
  const alerts = sarif.runs[0].results.map((result, index) => {
    const { artifactLocation, region } = result.locations[0].physicalLocation;
    result.properties = [{ "github/alertNumber": index + 1 }];
    return alertWith({ number: index + 1, path: artifactLocation.uri, line: region.startLine, commit: base });
  });
  const title = `Fix CodeQL alerts ${alerts.map(({ number }) => `#${number}`).join(", ")}`;
  return {
    ...publishable(pullWith({ base, head, title }), comments),
    "pulls/list-commits": [],
    "code-scanning/list-alerts-for-repo": alerts,
    "code-scanning/get-alert": ({ alert_number }) => alerts[alert_number - 1],
    "code-scanning/list-recent-analyses": [{ id: 1, commit_sha: base, category: "/language:javascript" }],
    "code-scanning/get-analysis": sarif,
  };
}

for (const count of [1, 25]) {
  await withScratch(async (scratch) => {
    const trial = await service(join(scratch, "repo"), count, { getOnly: true });
    const comments = [];
    replies = await repliesFor(trial, comments);
    let [states, record] = [0, ""];
    const verify = (args: string[]) =>
      seconds(count === 1 ? 3 : 1, async () => {
        const answer = await answerOf(["verify", ...args], join(scratch, `state${states++}`), env);
        assertSound(answer, count);
        record = answer.record;
      });
    const size = count === 1 ? "one alert" : `${count} alerts`;
    const local = await verify(argumentsOf(trial));
    report(`verify --pr, ${size}`, await verify([...pull, "--repo", trial.repo]), ["from files", local]);

    const publish = async () => {
      const { conclusion } = await answerOf(["publish", record, ...pull, "--yes"], scratch, env);
      assert.deepEqual([conclusion, comments.length], ["success", 1]);
    };
    report(`publish, ${size}`, await seconds(3, publish));
  });
}
server.close();
