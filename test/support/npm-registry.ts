import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { pack } from "tar-stream";

/** A registry on loopback for the scope `@local`. Each package is given as its files; every request is listed. */
export async function npmRegistry(
  packages: Record<string, (url: string) => { scripts?: object; files?: object; dependencies?: object }>,
  prefix = "",
) {
  const requests: { path: string; authorization?: string }[] = [];
  const answers = new Map<string, string | Buffer>();
  const server = createServer(({ url = "", headers }, response) => {
    const path = decodeURIComponent(url);
    requests.push({ path, authorization: headers.authorization });
    response
      .writeHead(answers.has(path) ? 200 : 404, { "content-type": "application/json" })
      .end(answers.get(path) ?? "{}");
  })
    .listen(0, "127.0.0.1")
    .unref();
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}${prefix}`;

  for (const [short, describe] of Object.entries(packages)) {
    const { scripts, files, dependencies } = describe(url);
    const manifest = { name: `@local/${short}`, version: "1.0.0", scripts, dependencies };
    const archive = pack();
    const all = { "package.json": JSON.stringify(manifest), "index.js": `module.exports = "${short}";`, ...files };
    for (const [name, text] of Object.entries(all)) archive.entry({ name: `package/${name}` }, text);
    archive.finalize();
    const tarball = gzipSync(await buffer(archive));
    const path = `/${manifest.name}/-/${short}-1.0.0.tgz`;
    const dist = { tarball: url + path, integrity: `sha512-${createHash("sha512").update(tarball).digest("base64")}` };
    const listing = {
      name: manifest.name,
      time: { "1.0.0": "2020-01-01T00:00:00.000Z" },
      "dist-tags": { latest: "1.0.0" },
      versions: { "1.0.0": { ...manifest, dist } },
    };
    answers.set(prefix + path, tarball).set(`${prefix}/${manifest.name}`, JSON.stringify(listing));
  }
  return { url, requests, answers, close: () => server.close().closeAllConnections() };
}
