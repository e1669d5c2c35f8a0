import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type IncomingHttpHeaders } from "node:http";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { parse } from "yaml";
import { matrix } from "../../src/trial/matrix.ts";
// @ts-expect-error: the fixture is plain JavaScript.
import { CHARTS as charts, clinic } from "../fixtures/clinic/src/clinic.js";
import { fileWith } from "../support/example.ts";

export type Vet = { name: string; practice: string };
export type Chart = { id: string; practice: string; vet: string; notes: string };

export const CHARTS: Chart[] = charts;
export const CLINIC = fileURLToPath(new URL("../fixtures/clinic", import.meta.url));
export const POLICY_FILE = `${CLINIC}/access-policy.yml`;
export const POLICY = parse(readFileSync(POLICY_FILE, "utf8"));

export type Asked = { method: string; url: string; headers: IncomingHttpHeaders; body: string };
export type Answered = [status: number, body?: object | string, headers?: Record<string, string | string[]>];
export type Handler = (request: Asked) => Answered | Promise<Answered>;

export const ownVet = (vet: Vet, chart: Chart) => chart.vet === vet.name;

export function ruled(rule = ownVet, held: object[] = CHARTS): (request: Asked) => Answered {
  return (request) => clinic(rule, request, held);
}

/** A loopback server that lasts as long as the test. */
export async function serve(handler: Handler) {
  const requests: Asked[] = [];
  const server = createServer((request, response) => {
    void text(request).then(async (body) => {
      const asked = { method: request.method ?? "", url: request.url ?? "", headers: request.headers, body };
      requests.push(asked);
      const [status, content = {}, headers] = await handler(asked);
      response.writeHead(status, headers).end(typeof content === "string" ? content : JSON.stringify(content));
    });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { url: `http://127.0.0.1:${(server.address() as { port: number }).port}`, requests, close };
}

export function policyWith(changes: object) {
  return fileWith(JSON.stringify({ ...POLICY, ...changes }), "policy.yml");
}

/** The clinic's policy, with these keys replaced, against a handler. */
export async function check(handler: Handler, changes = {}, options = {}) {
  const { url, requests } = await serve(handler);
  const report = await matrix(policyWith(changes), { deployed: { url, ...options } });
  const failed = Object.fromEntries(
    report.cells.filter((cell) => !cell.passed).map((cell) => [cell.name, cell.result]),
  );
  return { ...report, failed, results: [...new Set(Object.values(failed))], requests };
}
