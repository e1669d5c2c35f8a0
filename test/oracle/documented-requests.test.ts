import { expect, test } from "vitest";
import { displayAction } from "../../src/oracle/inputs/display.ts";
import { parseRequest } from "../../src/http/requests.ts";
import { toMessage } from "../../src/http/wire.ts";
import { documentedRequests } from "../../src/oracle/discover/documented-requests.ts";

test.each([
  [
    "an upload",
    "curl -F title=Start -F 'photo=@pictures/Leg 2.png;type=image/png' localhost/photos",
    ['POST /photos {"title":"Start","photo":file("Leg 2.png", "sample")}'],
  ],
  ["a query with its spaces", "As in `/barrels?sort=year desc, name`.", ["GET /barrels?sort=year%20desc,%20name"]],
  [
    "a repeated field",
    "`GET /seeds`. For several, `crop=pea&crop=bean`.",
    ["GET /seeds", "GET /seeds?crop=pea&crop=bean"],
  ],
  ["a request line", "`GET /barrels?sort=year HTTP/1.1`", ["GET /barrels?sort=year"]],
  [
    "form fields",
    "`POST /box` with `item=leeks` or `item=red kale`, and `count=2`.",
    ["POST /box item=leeks&count=2", "POST /box item=red%20kale&count=2"],
  ],
  [
    "each value of a header",
    "`GET /relay` takes:\n\n    X-Resource: /a\n    X-Resource: /b?c=d\n",
    ['GET /relay x-resource: "/a"', 'GET /relay x-resource: "/b?c=d"'],
  ],
  [
    "values for a route's parameter",
    "`GET /find/:term`, as in `/find/intro*` but unlike `/about/us`.",
    ["GET /find/:term", "GET /find/intro*"],
  ],
  [
    "each object after a request, whatever the words between",
    '`POST /notes` with `{"text": "Please return it"}` returns `{"id": 1}`.',
    ['POST /notes {"text":"Please return it"}', 'POST /notes {"id":1}'],
  ],
  [
    "a body below a table",
    '## `POST /dives`\n\n| `limit` | Lines to return |\n\nRequest: `{"limit": 5}`\n\nReply: `{"dives": []}`',
    ['POST /dives {"limit":5}', 'POST /dives {"dives":[]}'],
  ],
])("the docs show %s", (_, text, expected) => {
  expect(documentedRequests(new Map([["README.md", text]])).map((request) => displayAction(request))).toEqual(expected);
});

test("a cookie goes back as it was set, and a value that would end it is encoded", () => {
  const cookie = 'box="gAS+/w=="; sid=s%3Aabc.def';
  expect(toMessage(parseRequest("GET", "/", { cookie })).headers.cookie).toBe(cookie);
  expect(toMessage({ ...parseRequest("GET", "/"), cookies: { a: "b; c" } }).headers.cookie).toBe("a=b%3B%20c");
});
