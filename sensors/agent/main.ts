// Runs beside the program under test, inside its sandbox. It sends what it is told to and reports what it sees.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { AgentSettings, Answer, Greeting, Order, Server } from "../../src/model/agent.ts";
import type { Reply } from "../../src/model/trace.ts";
import { withContent } from "./content.ts";
import { Events } from "./events.ts";
import { Listeners } from "./listeners.ts";
import { Markers } from "./markers.ts";
import { Program } from "./program.ts";
import { send } from "./request.ts";
import { Stage } from "./stage.ts";
import { AgentFolder } from "./folder.ts";

type Result = { ending: Answer["ending"]; reply?: Reply; cpuMs?: number };

const GATHER_MS = 3;

const settings = JSON.parse(process.argv[2] ?? "") as AgentSettings;
const agentFolder = new AgentFolder(resolve(settings.agentFolder), settings);
const events = new Events(join(agentFolder.folder, "events"));
const stage = new Stage(agentFolder);
const markers = new Markers(settings.mark);
const listeners = new Listeners(settings);
const servers = new Map<Server, Program>();
let output = "";
let unsaid = "";
let flushing: NodeJS.Timeout | undefined;

function startProgram(argv: string[], env: Record<string, string>): Program {
  const own = {
    ...agentFolder.environment(),
    ...listeners.environment(),
    FIXTRIAL_EVENTS: events.path,
    FIXTRIAL_BRIEFING: stage.briefing,
  };
  return new Program(argv, { ...own, ...env }, (text) => {
    if (output.length < 65_536) output += text;
  });
}

async function request(order: Extract<Order, { op: "request" }>): Promise<Result> {
  const program = servers.get(order.server);
  const address = program?.addressAt(order.port);
  if (!program || !address) return { ending: "unstarted" };
  stage.set(order);
  const clock = (): number => (settings.timed ? program.cpuMs() : order.briefing?.detailed ? program.tickedMs() : 0);
  const before = clock();
  const reply = await send(address, order);
  const cpuMs = clock() - before;
  if (reply === "stalled") return { ending: "stalled", cpuMs };
  if (reply === "dropped")
    return { ending: (await program.endsWithin(order.server === "caller" ? 5 : 50)) ? "died" : "dropped", cpuMs };
  if (order.lingerMs > 0) stage.hurry();
  if (order.lingerMs > 0) await sleep(order.lingerMs);
  return { ending: "answered", reply, cpuMs };
}

async function carryOut(order: Order): Promise<Result> {
  switch (order.op) {
    case "launch": {
      servers.get(order.server)?.stop();
      const program = startProgram(order.argv, order.env);
      servers.set(order.server, program);
      if (await program.listens(order.timeoutMs, order.ready, order.server === "service" && settings.readsPort))
        return { ending: "answered", reply: { status: 200, headers: { port: `${program.address?.port}` }, text: "" } };
      program.stop();
      return { ending: "unstarted", reply: program.reply() };
    }
    case "request":
      return request(order);
    case "run": {
      stage.set(order);
      const url = servers.get("service")?.url();
      const program = startProgram(order.argv, { ...order.env, ...(url && { FIXTRIAL_URL: url }) });
      program.write(order.input);
      const ended = await program.endsWithin(order.timeoutMs);
      const cpuMs = program.cpuMs();
      program.stop();
      return ended ? { ending: "answered", reply: program.reply() } : { ending: "stalled", cpuMs };
    }
    case "write":
      // What is there may be a link to another file.
      rmSync(order.path, { recursive: true, force: true });
      mkdirSync(dirname(order.path), { recursive: true });
      if (order.text !== null) writeFileSync(order.path, order.text, { mode: 0o755, encoding: order.encoding });
      return { ending: "answered" };
    case "plant":
      markers.plant(order.files, order.linksIn);
      return { ending: "answered" };
    case "present":
      listeners.present(order.peer);
      return { ending: "answered" };
    case "stand-in":
      return { ending: (await listeners.standIn(order.port)) ? "answered" : "unstarted" };
  }
}

async function answer(order: Order): Promise<Answer> {
  events.beginAction();
  const {
    ending,
    reply,
    cpuMs = 0,
  } = await carryOut(order).catch((error: unknown): Result => {
    // As for a header that HTTP cannot carry, or an argument too long for a command line.
    output += String(error);
    return { ending: order.op === "launch" ? "unstarted" : "dropped" };
  });
  // What a service starts as it boots, such as a compiler, may stay for good.
  const reported = await events.take(order.op !== "launch" && ending !== "stalled");
  // Output travels apart from the reply, and may still be waiting in its pipe.
  await new Promise(setImmediate);
  const touched = markers.take();
  const isDetailed = "briefing" in order && order.briefing?.detailed && touched.length === 0;
  const traces = {
    events: isDetailed ? reported.map(withContent) : reported,
    touched,
    markerRan: agentFolder.takeMarkerRan(),
    contacts: listeners.take(),
  };
  const blind = events.spoilt ? "events" : markers.blind;
  const printed = output;
  output = "";
  return { ending, replies: reply ? [reply] : [], cpuMs, output: printed, blind, ...traces };
}

/** A write costs as much as a quick request, so answers wait a moment for those that follow them. */
function say(message: Greeting | Answer): void {
  if (unsaid === "") flushing = setTimeout(flush, GATHER_MS);
  unsaid += `${JSON.stringify(message)}\n`;
}

function flush(): void {
  clearTimeout(flushing);
  process.stdout.write(unsaid);
  unsaid = "";
}

async function serve(): Promise<void> {
  // Unhandled, this signal opens the inspector, through which the program could take the agent over.
  process.on("SIGUSR1", () => {});
  say({ folder: process.cwd(), forbiddenPort: await listeners.open() });
  flush();
  let unanswered = 0;
  for await (const line of createInterface({ input: process.stdin }).on("line", () => (unanswered += 1))) {
    say(await answer(JSON.parse(line) as Order));
    unanswered -= 1;
    if (unanswered === 0) flush();
  }
  for (const program of servers.values()) program.stop();
  stage.set({});
  markers.plant([], []);
  process.exit(0);
}

void serve();
