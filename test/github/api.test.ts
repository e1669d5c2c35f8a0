import { describe, expect, test } from "vitest";
import * as z from "zod";
import { readOpenAlerts } from "../../src/github/api/code-scanning.ts";
import { readComments, readPull } from "../../src/github/api/pulls.ts";
import { pullAddress, serverFrom } from "../../src/github/api/server.ts";
import { alertWith, forbidden, pullWith, raw, standIn, TOKEN } from "./stand-in.ts";

const ADDRESS = { repository: "acme/shelf", number: 12 };
const ALERTS = "code-scanning/list-alerts-for-repo";
const inTurn =
  (...replies) =>
  () =>
    replies.shift();
const spent = (seconds) =>
  raw(
    403,
    { message: "API rate limit exceeded for installation ID 1." },
    { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(Math.floor(Date.now() / 1000) + seconds) },
  );
const tooFast = (seconds) =>
  raw(429, { message: "You have exceeded a secondary rate limit." }, { "retry-after": String(seconds) });

test("the stand-in refuses what GitHub's description does not allow", async () => {
  const { github, faults } = await standIn({
    "pulls/get": { colour: "red" },
    [ALERTS]: [alertWith({ state: "ajar" })],
  });
  const calls = [
    () => github.get("/repos/acme/shelf/nothing", z.unknown()),
    () => github.list("/repos/acme/shelf/code-scanning/alerts", z.unknown(), { commit: "a" }),
    () => github.send("POST", "/repos/acme/shelf/check-runs", { name: "Fixtrial" }, z.unknown()),
    () => readPull(github, ADDRESS),
    () => readOpenAlerts(github, "acme/shelf"),
  ];
  for (const call of calls) await expect(call()).rejects.toThrow("400");
  expect(faults.splice(0)).toEqual(
    [/no known operation/, /no parameter commit/, /head_sha/, /no field colour/, /state must be/].map((fault) =>
      expect.stringMatching(fault),
    ),
  );
});

test("lists are read to their last page, and an empty one is no error", async () => {
  const numbers = [5, 4, 3, 2, 1];
  const { github, calls } = await standIn({
    [ALERTS]: numbers.map((number) => alertWith({ number })),
    "issues/list-comments": [],
  });
  expect((await readOpenAlerts(github, "acme/shelf")).map(({ number }) => number)).toEqual(numbers);
  expect(calls).toMatchObject([{ state: "open", per_page: 100 }, { page: 2 }, { page: 3 }]);
  expect(await readComments(github, ADDRESS)).toEqual([]);
});

test("both rate limits and a gateway's hiccup are waited out", async () => {
  const waits = [spent(-1), tooFast(1), raw(502)].map(async (refusal) => {
    const { github, calls } = await standIn({ "pulls/get": inTurn(refusal, pullWith()) });
    expect(await readPull(github, ADDRESS)).toMatchObject({ node_id: "PR_12" });
    expect(calls).toHaveLength(2);
  });
  await Promise.all(waits);
});

test.each([
  ["a spent limit", spent(3000), /rate limit stopped GET .* after 20\d\d-/],
  ["a long secondary limit", tooFast(900), /rate limit stopped .* in a few minutes/],
  ["a missing scope", forbidden(), /needs security-events: read \(a classic token: the security_events scope/],
  ["no code scanning", raw(403, { message: "Code Security must be enabled" }), /Turn code scanning on/],
  ["an expired token", raw(401, { message: `Bad credentials ${TOKEN}` }), /credentials \*{4}\).*has expired/],
  ["a hidden repository", undefined, /404.*Check that it exists. The token needs security-events/],
  ["no body", raw(200), /empty or not GitHub's/],
  ["a proxy's page", raw(200, "<h1>Sign in</h1>", { "content-type": "text/html" }), /empty or not GitHub's/],
])("%s gets one line with the remedy, after one request", async (_, reply, message) => {
  const { github, calls } = await standIn({ [ALERTS]: reply });
  await expect(readOpenAlerts(github, "acme/shelf")).rejects.toThrow(message);
  expect(calls).toHaveLength(1);
});

test("an empty reply is not taken for a pull request", async () => {
  const { github } = await standIn({ "pulls/get": raw(200) });
  await expect(readPull(github, ADDRESS)).rejects.toThrow(/is empty or not GitHub's/);
});

test("a comment that may have been posted is not posted again", async () => {
  const { github, calls } = await standIn({ "issues/create-comment": raw(502) });
  await expect(github.send("POST", "/repos/acme/shelf/issues/12/comments", { body: "a" }, z.unknown())).rejects.toThrow(
    "502",
  );
  expect(calls).toHaveLength(1);
});

test("paging does not take the token to another host", async () => {
  const other = await standIn({ [ALERTS]: [] });
  const link = `<${other.web}/api/v3/repos/acme/shelf/code-scanning/alerts>; rel="next"`;
  const { github } = await standIn({ [ALERTS]: raw(200, [], { link }) });
  await expect(readOpenAlerts(github, "acme/shelf")).rejects.toThrow(/another host/);
  expect(other.calls).toEqual([]);
});

describe("addresses", () => {
  test.each([
    [
      { GH_TOKEN: "a", GH_ENTERPRISE_TOKEN: "b" },
      { api: "https://api.github.com", token: "a" },
    ],
    [{ GH_HOST: "acme.ghe.com" }, { web: "https://acme.ghe.com", api: "https://api.acme.ghe.com" }],
    [
      { GH_HOST: "git.example", GH_TOKEN: "a", GH_ENTERPRISE_TOKEN: "b\n" },
      { api: "https://git.example/api/v3", token: "b" },
    ],
    [
      { GITHUB_SERVER_URL: "https://git.example", GITHUB_API_URL: "https://api.example/" },
      { api: "https://api.example" },
    ],
  ])("%j", (environment, server) => expect(serverFrom(environment)).toMatchObject(server));

  test("a token with a line break in it is refused, and not quoted", () => {
    expect(() => serverFrom({ GH_TOKEN: "one\ntwo" })).toThrow(/^(?![^]*two).*Copy it again/);
  });

  test("a pull request is read from any of its pages, and only on the token's own host", () => {
    const server = serverFrom({ GH_HOST: "git.example" });
    expect(pullAddress(server, " https://git.example/acme/shelf/pull/12/files?w=1#top")).toEqual(ADDRESS);
    expect(() => pullAddress(server, "https://other.example/acme/shelf/pull/12")).toThrow("GH_HOST=other.example");
    for (const wrong of ["12", "https://git.example/acme/shelf/issues/12", "https://git.example/a/{b}/pull/1"])
      expect(() => pullAddress(server, wrong)).toThrow("OWNER/NAME/pull/12");
  });
});
