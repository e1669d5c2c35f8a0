// Times the built command on policies of 12 and 1,200 cells, against a loopback service in this process.
// Newman makes the same checks when it is on the PATH.
import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { stringify } from "yaml";
import { withScratch } from "../src/process/scratch.ts";
import { answerOf, execute, isInstalled, report, seconds } from "./measure.ts";

for (const [actorCount, objectCount] of [
  [3, 4],
  [3, 400],
  [30, 40],
] as const) {
  const actors = Array.from({ length: actorCount }, (_, index) => `user${index}`);
  const notes = Array.from({ length: objectCount }, (_, index) => ({
    id: `n${index}`,
    owner: actors[index % actorCount],
    text: `The private text of note ${index}`,
  }));
  const server = createServer(({ url, headers }, response) => {
    const note = notes[Number(url?.slice("/notes/n".length))];
    const owns = headers.authorization === `Bearer key-${note?.owner}`;
    response.writeHead(owns ? 200 : 403).end(JSON.stringify(owns ? note : { error: `${url} is not yours` }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const policy = {
    actors: Object.fromEntries(actors.map((name) => [name, { headers: { authorization: `Bearer key-${name}` } }])),
    objects: Object.fromEntries(notes.map((content) => [content.id, { content }])),
    entries: { read: "GET /notes/{object}" },
    allow: Object.fromEntries(
      actors.map((name) => [name, notes.filter(({ owner }) => owner === name).map(({ id }) => id)]),
    ),
  };

  await withScratch(async (scratch) => {
    const file = join(scratch, "policy.yml");
    await writeFile(file, stringify(policy));
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const matrix = async () =>
      assert.equal((await answerOf(["matrix", file, "--url", url], scratch)).verdict, "accepted");
    const time = await seconds(5, matrix);

    const item = actors.flatMap((name) =>
      notes.map(({ id, owner, text }) => {
        const check = `pm.test("cell", () => { pm.response.to.have.status(${owner === name ? 200 : 403}); pm.expect(pm.response.text().includes("${text}")).to.equal(${owner === name}); });`;
        const request = { url: `${url}/notes/${id}`, header: [{ key: "authorization", value: `Bearer key-${name}` }] };
        return { request, event: [{ listen: "test", script: { exec: [check] } }] };
      }),
    );
    const collection = join(scratch, "collection.json");
    await writeFile(collection, JSON.stringify({ info: { name: "cells" }, item }));
    const peer = (await isInstalled("newman"))
      ? await seconds(1, () => execute(["newman", "run", collection, "--silent"]))
      : undefined;
    report(`matrix, ${actorCount} actors and ${objectCount} objects`, time, ["Newman", peer]);
  });
  server.close();
}
