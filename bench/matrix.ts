// Times the built command on policies of 12 and 1,200 cells, against a loopback service in this process.
// Usage: npm run bundle && npx tsx bench/matrix.ts
import { execFile } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { stringify } from "yaml";
import { withScratch } from "../src/process/scratch.ts";

const RUNS = 7;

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
    const argv = ["dist/cli.js", "matrix", file, "--url", `http://127.0.0.1:${(server.address() as AddressInfo).port}`];
    const times: number[] = [];
    for (let run = 0; run < RUNS; run++) {
      const start = performance.now();
      await promisify(execFile)(process.execPath, argv, { env: { FIXTRIAL_STATE_DIR: scratch } });
      times.push(Math.round(performance.now() - start));
    }
    times.sort((a, b) => a - b);
    console.log(`${actorCount} actors, ${objectCount} objects: median ${times[RUNS >> 1]} ms, least ${times[0]} ms`);
  });
  server.close();
}
