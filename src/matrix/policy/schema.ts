import * as z from "zod";
import type { Value } from "../../model/action.ts";

const Json = z.json() as z.ZodType<Value>;
const Values = z.record(z.string(), Json);
const Text = z.union([z.string(), z.number()], "give text or a number").transform((value) => String(value));
const Names = z.array(Text);
const Field = z.union([z.string(), z.number(), z.boolean()], "give text").transform((value) => String(value));
const Headers = z.record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), Field);

/** A short form or the full one. A plain union would only say that neither fits. */
function either<Short extends z.ZodType, Full extends z.ZodType>(
  short: Short,
  full: Full,
): z.ZodUnion<readonly [Short, Full]> {
  return z.union([short, full], {
    error: ({ errors, input }) => {
      const issue = errors[typeof input === "object" ? 1 : 0]?.[0];
      return issue && [issue.path.join("."), issue.message].filter(Boolean).join(": ");
    },
  });
}

const Status = z.int().min(100).max(599);
const Statuses = either(Status, z.array(Status).min(1)).transform((given) => [given].flat());

const Duration = Text.refine(
  (text) => /^(\d{1,5} ?ms|[0-2]?\d?\d(\.\d+)? ?s)$/.test(text),
  "write a time under 300s with its unit, such as 500ms or 2s",
).transform((text) => Number.parseFloat(text) * (text.endsWith("ms") ? 1 : 1000));

const METHOD = "(GET|HEAD|OPTIONS|POST|PUT|PATCH|DELETE) +";
const Line = z
  .string()
  .regex(new RegExp(`^${METHOD}/\\S*$`), "write a method and a path, such as GET /tickets/{object}");

const request = {
  request: Line.describe("A method and a path."),
  headers: Headers.optional().describe("Its headers."),
  json: Json.optional().describe("A JSON body."),
  form: z.record(z.string(), Field).optional().describe("A form body."),
  graphql: z
    .string()
    .optional()
    .describe("A GraphQL query or mutation. Errors or empty data with status 200 are a denial."),
  variables: Values.optional().describe("The GraphQL variables."),
  writes: z.boolean().optional().describe("Whether it changes anything, where its method misleads."),
};
const as = Text.optional().describe("The actor who sends it; anonymous when absent.");

/** Lets `GET /path` stand for `{ request: GET /path }`. */
function orLine<Full extends z.ZodType>(full: Full): z.ZodType<z.output<Full>> {
  return either(Line, full).transform((given) =>
    typeof given === "string" ? full.parse({ request: given }) : given,
  ) as z.ZodType<z.output<Full>>;
}

const Proof = orLine(
  z.strictObject({ ...request, shows: Json.optional().describe("What the reply must carry.") }),
).describe("A request that succeeds only with a live session. By default, a read that another actor is refused.");

const LoginLine = z.string().regex(new RegExp(`^${METHOD}(https?://[\\w.:[\\]-]+)?/\\S*$`), "write it as POST /login");

const LoginStep = z.strictObject({
  ...request,
  request: LoginLine.describe(
    "A method and a path, or an identity provider's URL. It follows up to 10 redirects, to hosts that the login names.",
  ),
  client: z
    .strictObject({ id: Text.describe("The client's id."), secret: Text.describe("Its secret.") })
    .optional()
    .describe("OAuth client credentials, sent with HTTP Basic."),
  token: z
    .string()
    .optional()
    .describe(
      "Where the token is in the JSON reply, such as data.token. By default, a field whose name ends in token or jwt, unless a lone request sets a cookie.",
    ),
  send: Headers.default({ authorization: "Bearer {token}" }).describe(
    "The headers that carry the token. By default, authorization: Bearer {token}.",
  ),
  csrf: z
    .strictObject({
      request: Line.describe("The page that hands out the token."),
      field: z.string().optional().describe("Its name in that page's form, meta tags or JSON, and in the login."),
      cookie: z.string().optional().describe("The cookie that holds it."),
      header: z.string().optional().describe("The header that carries it."),
    })
    .optional()
    .describe("Where to get a CSRF token, for which {csrf} then stands."),
});

const Login = z
  .union([LoginLine, LoginStep, z.array(either(LoginLine, LoginStep)).min(1, "give at least one request")])
  .transform((given) =>
    [given].flat().map((step) => (typeof step === "string" ? LoginStep.parse({ request: step }) : step)),
  )
  .describe(
    "The request or requests that log in. Their cookies and tokens go with every later request. A lapsed session is renewed.",
  );

const Actor = z.strictObject({
  headers: Headers.optional().describe("Sent with each of the actor's requests."),
  login: Login.optional(),
  proof: Proof.optional(),
  roles: Names.default([]).describe("Names that allow, granted and revoked may use for the actor."),
  with: Values.optional().describe("Values for placeholders."),
});

const Thing = z.strictObject({
  id: z.union([z.string(), z.number()]).optional().describe("What {object} stands for; the name when absent."),
  content: Json.optional().describe(
    "What an allowed reply carries, and a denial must not, also when encoded. Include a unique text of 12 characters or more: only that counts as a leak inside an allowed reply.",
  ),
  public: Names.default([]).describe("Fields of the content that a denial may hold."),
  missing: z.boolean().default(false).describe("It does not exist."),
  with: Values.optional().describe("Values for placeholders."),
});

const Pairs = z.record(z.string(), Names);

const Expect = z
  .strictObject({
    allowed: Statuses.describe("By default 200, and for a write also 201, 202 and 204."),
    denied: Statuses.describe("By default 403."),
    missing: Statuses.describe("By default 404."),
    anonymous: Statuses.describe("By default 401 or a denial."),
  })
  .partial()
  .describe("The statuses of each outcome. `denied: 404` conceals objects.");

const Step = z.strictObject({
  ...request,
  as,
  capture: z
    .record(z.string(), z.string())
    .default({})
    .describe("By placeholder, a path in the JSON reply, or header:NAME."),
});

const Entry = z.strictObject({
  ...request,
  request: request.request.optional(),
  call: z
    .string()
    .regex(/^[^#]+#[\w$.]+$/, "write a file and a function, such as src/access.js#canRead")
    .optional()
    .describe("FILE#NAME of an exported JavaScript or Python function, to call instead of sending a request."),
  args: z.array(Json).default(["{actor}", "{object}"]).describe("The function's arguments."),
  denies_by: z
    .enum(["result", "throwing"])
    .default("result")
    .describe(
      "With result, a false or empty result or an exception refuses. With throwing, any return grants. A TypeError or its like fails the cell.",
    ),
  list: z.boolean().default(false).describe("It answers with all the objects that the actor may see."),
  objects: Names.optional().describe("The objects that it serves; all when absent."),
  shows: Names.optional().describe("The fields of the content that it answers with; all when absent."),
  allow: Pairs.optional().describe("Replaces the policy's allow list for this entry."),
  expect: Expect.default({}),
  read_back: z
    .string()
    .optional()
    .describe(
      "The entry through which a write's effect is seen: {mark} appears, or the status or the content changes.",
    ),
  undo: Step.optional().describe("Restores the object after a write changed it."),
});

const SequenceStep = Step.extend({
  request: request.request.optional(),
  read: Text.optional().describe("The object to read."),
  entry: z.string().optional().describe("The entry to read through; the first that reads, when absent."),
  expect: z.enum(["allowed", "denied"]).optional().describe("What the read must give."),
  within: Duration.optional().describe(
    "How soon after the last change this must hold; at once when absent. The cell's window_ms says how long the old answer lasted.",
  ),
  readers: z
    .int()
    .min(1)
    .max(16)
    .optional()
    .describe(
      "How many read at once, from before the change, to find a cache that a read fills again. In the sandbox they take turns.",
    ),
});

export const PolicyFile = z
  .strictObject({
    actors: z
      .record(
        z.string(),
        either(z.literal("anonymous", "write anonymous, or give headers or a login"), Actor).transform((given) =>
          given === "anonymous" ? Actor.parse({}) : given,
        ),
      )
      .describe("By name: anonymous, or how the actor is known."),
    objects: z.record(z.string(), Thing).describe("By name, what is protected."),
    entries: z.record(z.string(), orLine(Entry)).describe("By name, the ways to an object: METHOD /path, or a map."),
    allow: Pairs.describe('By actor or role, the objects allowed; "*" is all. Everything else is denied.'),
    granted: Pairs.default({}).describe("Pairs that are allowed beyond the allow list, such as shares."),
    revoked: Pairs.default({}).describe("Pairs that are denied whatever else allows them."),
    expect: Expect.default({}),
    proof: Proof.optional(),
    setup: z.array(Step).default([]).describe("Requests that make the test data."),
    audit: Step.omit({ capture: true })
      .extend({
        record: Json.describe(
          "The record, or the text of a line, that each attempt must add. It may use {allowed} and {outcome}.",
        ),
        entries: Names.optional().describe("The entries that are audited; all when absent."),
        actors: Names.optional().describe("The actors who are audited; all but the anonymous when absent."),
        outcomes: z
          .array(z.enum(["allowed", "denied"]))
          .default(["allowed", "denied"])
          .describe("The outcomes that are audited."),
        within: Duration.default(1000).describe("How soon the record must appear; 1s when absent."),
      })
      .optional()
      .describe("The request that reads the audit log: JSON, JSON Lines or text. It adds a cell for each attempt."),
    sequences: z
      .record(z.string(), z.array(SequenceStep))
      .default({})
      .describe("By name, changes and reads in order, such as a revocation and the denial that must follow."),
    health: orLine(
      z.strictObject({
        ...request,
        as,
        build: z
          .string()
          .optional()
          .describe(
            "Where the reply names the build: a JSON path, or header:NAME. By default, the first of build, commit, sha, revision and version.",
          ),
        fixture: z.string().optional().describe("Where it names the revision of the test data."),
      }),
    )
      .optional()
      .describe("A deployed build's health endpoint, asked four times before the cells and four times after."),
    fixture: Text.optional().describe("The revision of the test data that the policy describes."),
  })
  .meta({ title: "Fixtrial access policy" });

export type Policy = z.output<typeof PolicyFile>;
export type Actor = z.output<typeof Actor>;
export type LoginStep = z.output<typeof LoginStep>;
export type Entry = z.output<typeof Entry>;
export type Step = z.output<typeof Step>;
export type SequenceStep = z.output<typeof SequenceStep>;

/** What an entry, a step, a login and a proof have in common. */
export type Declared = Partial<Pick<Entry, keyof typeof request | "call" | "args">>;

export function policySchema(): object {
  return z.toJSONSchema(PolicyFile, { io: "input" });
}
