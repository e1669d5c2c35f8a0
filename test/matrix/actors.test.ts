import { afterEach, describe, expect, test, vi } from "vitest";
import { type Answered, type Asked, check, type Handler, POLICY, ruled } from "./support.ts";

const PASSWORD = 'correct "horse" & battery';
const NAMES = ["ines", "omar", "wren"];

afterEach(() => void vi.unstubAllEnvs());

describe("a dead token never passes for a denial", () => {
  const dead = { actors: { ...POLICY.actors, omar: { headers: { authorization: "Bearer expired" } } } };
  const forbidding: Handler = (request) => {
    const [status, body] = ruled()(request);
    return [status === 401 ? 403 : status, body];
  };

  test("where it is answered 403", async () => {
    expect((await check(forbidding, dead)).failed).toMatchObject({
      "omar · read · c1": "unproven",
      "omar · read · c3": "unproven",
    });
  });

  test("for an actor who is allowed nothing, even where a missing object gives 404", async () => {
    const handler: Handler = (request) => (request.url.endsWith("c9") ? [404] : forbidding(request));
    const report = await check(handler, { ...dead, allow: { ines: ["c1"], wren: ["c3"] } });
    expect(report).toMatchObject({ passed: 9, results: ["unproven"], verdict: "rejected" });
  });

  test("when it dies during the run", async () => {
    const seen = new Set();
    const once: Handler = (request) =>
      seen.size < seen.add(request.headers.authorization).size ? ruled()(request) : [403];
    expect((await check(once)).cells.filter((cell) => cell.expected === "denied" && cell.passed)).toEqual([]);
  });

  test("and a proof request vouches for a live one", async () => {
    const policy = { allow: {}, proof: "GET /invoices" };
    expect(
      (
        await check(
          ruled(() => false),
          policy,
        )
      ).failed,
    ).toEqual({});
    expect(
      (
        await check(
          ruled(() => false),
          { ...policy, ...dead },
        )
      ).failed["omar · read · c1"],
    ).toBe("unproven");
  });
});

/** A clinic behind a login, whose sessions last for four requests and then get `lapsed`. */
function behindLogin(
  logIn: (request: Asked, issue: (name: string) => string) => Answered | undefined,
  lapsed: Answered,
) {
  const sessions = new Map<string, { name: string; left: number }>();
  const issue = (name: string) => {
    const token = `granted-${name}-${sessions.size}`;
    sessions.set(token, { name, left: 4 });
    return token;
  };
  const handler: Handler = (request) => {
    const answer = logIn(request, issue);
    if (answer) return answer;
    const token = /granted-[\w-]+/.exec(`${request.headers.authorization} ${request.headers.cookie}`)?.[0] ?? "";
    const session = sessions.get(token);
    if (!session || session.left-- <= 0) return lapsed;
    const [status, body] = ruled()({ ...request, headers: { authorization: `Bearer key-${session.name}` } });
    return [status, { ...(body as object), debug: token }];
  };
  return { handler, sessions };
}

const LOGINS: [string, (name: string) => object, Parameters<typeof behindLogin>[0], Answered][] = [
  [
    "a JSON token",
    (name) => ({ request: "POST /login", json: { name, password: "${PASSWORD}" }, token: "data.token" }),
    ({ url, body }, issue) => {
      if (url !== "/login") return undefined;
      const { name, password } = JSON.parse(body);
      return password === PASSWORD ? [200, { data: { token: issue(name), refresh: "granted-later" } }] : [401];
    },
    [403],
  ],
  [
    "a form with CSRF",
    (name) => ({
      request: "POST /login",
      form: { name, password: "${PASSWORD}" },
      csrf: { request: "GET /login", field: "_csrf" },
    }),
    ({ method, url, body, headers }, issue) => {
      if (url !== "/login") return undefined;
      if (method === "GET")
        return [200, '<form><input value="a&amp;b" name=_csrf>', { "set-cookie": "visit=1; Path=/" }];
      const form = new URLSearchParams(body);
      const fits = form.get("_csrf") === "a&b" && headers.cookie === "visit=1" && form.get("password") === PASSWORD;
      return fits
        ? [302, "", { "set-cookie": [`sid=${issue(form.get("name") ?? "")}; HttpOnly`, "visit=; Max-Age=0"] }]
        : [403];
    },
    [302, "", { location: "/login" }],
  ],
  [
    "OAuth client credentials",
    (id) => ({ request: "POST /token", client: { id, secret: "${PASSWORD}" }, form: { scope: "charts" } }),
    ({ url, body, headers }, issue) => {
      if (url !== "/token") return undefined;
      const [name = "", secret] = atob(headers.authorization!.slice(6)).split(":").map(decodeURIComponent);
      const fits = secret === PASSWORD && body === "grant_type=client_credentials&scope=charts";
      return fits ? [200, { access_token: issue(name) }] : [400];
    },
    [401],
  ],
];

describe.each(LOGINS)("a login with %s", (_, loginOf, logIn, lapsed) => {
  const actors = Object.fromEntries(NAMES.map((name) => [name, { login: loginOf(name) }]));

  test("is renewed when it lapses, and leaves no secret in the report", async () => {
    vi.stubEnv("PASSWORD", PASSWORD);
    const { handler, sessions } = behindLogin(logIn, lapsed);
    const { requests: _, ...report } = await check(handler, { actors });
    expect(report.failed).toEqual({});
    expect(sessions.size).toBeGreaterThan(NAMES.length);
    expect(JSON.stringify(report)).not.toMatch(/horse|granted-/);
  });

  test("that is refused is tried once, and proves nothing", async () => {
    vi.stubEnv("PASSWORD", "mistyped");
    const report = await check(behindLogin(logIn, lapsed).handler, { actors });
    expect(report).toMatchObject({ passed: 0, results: ["unproven"] });
    expect(report.requests.filter(({ method }) => method === "POST")).toHaveLength(NAMES.length);
  });
});

test("a secret that is not set stops the run, and one in a URL or an echo is masked", async () => {
  const entries = { read: "GET /charts/{object}/?key=${CLINIC_KEY}" };
  await expect(check(ruled(), { entries })).rejects.toThrow("needs CLINIC_KEY from the environment");
  vi.stubEnv("CLINIC_KEY", PASSWORD);
  const echo: Handler = (request) => [ruled()(request)[0], { chart: ruled()(request)[1], request, key: PASSWORD }];
  const { requests, ...report } = await check(echo, { entries });
  expect(requests[0]?.url).toContain(encodeURIComponent(PASSWORD));
  expect(JSON.stringify(report)).not.toMatch(/horse|key-ines/);
});
