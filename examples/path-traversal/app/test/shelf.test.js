import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { createShelf } from "../src/server.js";

async function get(t, target) {
  const server = createShelf().listen(0, "127.0.0.1");
  t.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  return fetch(`http://127.0.0.1:${server.address().port}${target}`);
}

test("serves a manual", async (t) => {
  const response = await get(t, "/manual?name=lathe.txt");
  assert.match(await response.text(), /tighten the chuck/);
});

test("serves a picture", async (t) => {
  const response = await get(t, "/picture?name=lathe.svg");
  assert.equal(response.headers.get("content-type"), "image/svg+xml");
});

test("has no manual for an unknown machine", async (t) => {
  const response = await get(t, "/manual?name=loom.txt");
  assert.equal(response.status, 404);
});
