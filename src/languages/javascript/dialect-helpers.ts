import type { Snippets } from "../dialect.ts";

export const STATE: Snippets = {
  PROJECT: "const PROJECT = process.cwd();",
  SCRATCH:
    'const SCRATCH = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "regression-")));\ncleanups.push(() => fs.rmSync(SCRATCH, { recursive: true, force: true }));',
  cookies: "let cookies = new Map();",
  jars: "const jars = new Map();",
  saved: "const saved = {};",
  port: "let port;",
};

export const HELPERS: Snippets = {
  startService: `async function startService(command, env, readyPath, fixedPort) {
  // Fails when the port is taken, so that no request goes to another program.
  const placeholder = await listen(() => {}, fixedPort);
  port = placeholder.address().port;
  await new Promise((closed) => placeholder.close(closed));
  const options = { shell: true, detached: true, stdio: ["ignore", "ignore", "inherit"] };
  const service = childProcess.spawn(command, { ...options, env: { ...process.env, ...env, PORT: port } });
  cleanups.push(() => service.exitCode === null && process.kill(-service.pid, "SIGKILL"));
  for (let waited = 0; waited < 40_000 && service.exitCode === null; waited += 50) {
    const reply = await send("GET", readyPath).catch(() => undefined);
    if (reply && (readyPath === "/" || reply.status < 400)) return;
    await timers.setTimeout(50);
  }
  throw new Error("The service did not start");
}`,
  serve: `async function serve(application) {
  const app = await application;
  await app.ready?.();
  const forward = (request, response) => (app.server ?? app).emit("request", request, response);
  const handler = typeof app === "function" ? app : (app.callback?.() ?? forward);
  const server = await listen((request, response) => handler(request, response, () => response.writeHead(404).end()));
  port = server.address().port;
}`,
  send: `/** Sends the target as written: fetch would fold its dot segments and follow redirects. */
function send(method, target, headers = {}, body = "") {
  const cookie = [...cookies.values(), headers.cookie].filter(Boolean).join("; ");
  const options = { host: "localhost", port, method, path: target, agent: false, autoSelectFamily: true };
  return new Promise((resolve, reject) => {
    const request = http.request({ ...options, headers: { ...headers, cookie } }, (response) => {
      for (const line of response.headers["set-cookie"] ?? []) cookies.set(line.split("=")[0], line.split(";")[0]);
      const reply = { status: response.statusCode, location: response.headers.location, text: "" };
      response.setEncoding("utf8").on("data", (chunk) => (reply.text += chunk));
      response.on("close", () => resolve(reply));
    });
    request.on("error", reject).end(body);
  });
}`,
  actAs: `/** Each actor has cookies of their own. */
function actAs(actor) {
  if (!jars.has(actor)) jars.set(actor, new Map());
  cookies = jars.get(actor);
}`,
  cookieValue:
    "function cookieValue(name) {\n  return decodeURIComponent(cookies.get(name).slice(name.length + 1));\n}",
  secret: `function secret(name) {
  if (!process.env[name]) throw new Error("Set " + name + " in the environment");
  return process.env[name];
}`,
  pause: "function pause(milliseconds) {\n  return timers.setTimeout(milliseconds);\n}",
  isGranted: `async function isGranted(call, deniesByThrowing) {
  try {
    const result = await call();
    return deniesByThrowing || (Boolean(result) && !["[]", "{}"].includes(util.inspect(result)));
  } catch (error) {
    // A function that trips over its arguments has not refused anyone.
    if (/^(Type|Reference|Syntax)Error$/.test(error?.name)) throw error;
    return false;
  }
}`,
  attempt: `/** A call's result as a reply: 200 with what it gives or calls back with, or 500 with its error. */
async function attempt(call) {
  try {
    const results = await new Promise((resolve, reject) => {
      const result = call((...values) => (values[0] instanceof Error ? reject(values[0]) : resolve(values)));
      if (call.length === 0) Promise.resolve(result).then((value) => resolve([value]), reject);
      else setTimeout(() => resolve([result]), 2000).unref();
    });
    const shown = results.map((value) => (typeof value === "string" ? value : util.inspect(value, { depth: 8 })));
    return { status: 200, text: shown.join("\\n") };
  } catch (error) {
    return { status: 500, text: String(error) };
  }
}`,
  markerFile: `/** A file that nothing should touch. Its times are set back, so a read by any process shows. */
function markerFile(file) {
  const made = fs.mkdirSync(path.dirname(file), { recursive: true });
  cleanups.push(() => fs.rmSync(made ?? file, { recursive: true, force: true }));
  fs.writeFileSync(file, '{"marker":true}');
  fs.utimesSync(file, 0, 0);
  const stat = () => fs.statSync(file, { throwIfNoEntry: false });
  return { wasUsed: () => soon(() => stat()?.atimeMs !== 0 || stat()?.mtimeMs !== 0) };
}`,
  installMarkerProgram: `/** A program and a global function that only leave a file behind. */
function installMarkerProgram() {
  const [program, preload, trace] = [MARK, "marker.cjs", "ran"].map((name) => path.join(SCRATCH, name));
  fs.writeFileSync(program, "#!/bin/sh\\n: > " + JSON.stringify(trace) + "\\n", { mode: 0o755 });
  const leaveTrace = '() => (require("node:fs").writeFileSync(' + JSON.stringify(trace) + ', ""), 1)';
  fs.writeFileSync(preload, "globalThis." + MARK + " = process." + MARK + " = " + leaveTrace);
  globalThis[MARK] = process[MARK] = () => (fs.writeFileSync(trace, ""), 1);
  // Some runners give each test a copy of the environment, and child processes inherit the original.
  for (const env of new Set([process.env, vm.runInThisContext("process").env])) {
    env.PATH += path.delimiter + SCRATCH;
    env.NODE_OPTIONS = (env.NODE_OPTIONS ?? "") + " --require " + JSON.stringify(preload);
  }
}`,
  markerProgram: `function markerProgram() {
  const trace = path.join(SCRATCH, "ran");
  fs.rmSync(trace, { force: true });
  return { wasUsed: () => soon(() => fs.existsSync(trace)) };
}`,
  markerListener: `/** A loopback listener that nothing should call. */
async function markerListener() {
  let called = false;
  const server = await listen((_, response) => response.setHeader("connection", "close").end("{}"));
  server.on("connection", () => (called = true));
  return { address: ":" + server.address().port, wasUsed: () => soon(() => called) };
}`,
  markerKey: `function markerKey(owner, key) {
  return { wasUsed: () => Object.hasOwn(owner, key) && delete owner[key] };
}`,
  destinationOf: `/** The host that a browser would go to. */
function destinationOf({ status, location, text }) {
  const address = location ?? (status === 200 ? text : "");
  return URL.canParse(address, "http://localhost") ? new URL(address, "http://localhost").hostname : "";
}`,
  fieldOf: `/** A value that a reply hands out, in JSON or in a hidden field. */
function fieldOf({ text }, name) {
  const tag = text.match(new RegExp("<[^>]*name=.?" + name + "[^>]*>"))?.[0];
  return (tag?.match(/(?:value|content)=["']([^"']*)/) ?? text.match(new RegExp('"' + name + '": ?"([^"]*)')))?.[1];
}`,
  redirectPart: `/** A value that a reply hands out in the address that it redirects to. */
function redirectPart({ location }, position) {
  return location.split(/[/?=&]/)[position];
}`,
  without: `/** A reply without the parts of the input that it may repeat. */
function without({ status, text }, parts) {
  return parts.reduce((rest, part) => rest.replaceAll(part, ""), status + " " + text);
}`,
  sampleFolder: `function sampleFolder() {
  const folder = path.join(SCRATCH, "samples", "served");
  fs.mkdirSync(path.join(folder, "folder"), { recursive: true });
  for (const file of ["sample.txt", "folder/inner.txt"]) fs.writeFileSync(path.join(folder, file), "Text of " + file);
  return folder;
}`,
  sampleFile: `function sampleFile(name, content) {
  const file = path.join(SCRATCH, "tmp", name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content);
  return file;
}`,
  asJson: "function asJson(value) {\n  return JSON.stringify(value);\n}",
  isEverRefused: `async function isEverRefused(request) {
  const { status: usual } = await request();
  for (let count = 0; count < 2000; count++) {
    const { status } = await request();
    if (status !== usual && [403, 429, 503].includes(status)) return true;
  }
  return false;
}`,
  encoded: "function encoded(text) {\n  return encodeURIComponent(text);\n}",
  listen: `function listen(handler, wantedPort = 0) {
  const server = http.createServer(handler);
  cleanups.push(() => server.close());
  return new Promise((resolve, reject) => server.on("error", reject).listen(wantedPort, "127.0.0.1", () => resolve(server)));
}`,
  soon: `/** A reply need not wait for the work that it starts. */
async function soon(happened) {
  for (let waited = 0; waited < 300 && !happened(); waited += 20) await timers.setTimeout(20);
  return happened();
}`,
};
