import { type Trace, succeeded } from "../model/trace.ts";
import { configured, inspecting, isGone } from "./effects/faults.ts";
import type { Aim } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

const EVERY_INTERFACE = /^[0.:]*$/;
const DEPLOYMENT = /(^|\/)((Docker|Container)file[^/]*|Procfile)$/;

export const openAddress: Weakness = {
  id: "open-address",
  title: "Listening on every interface",
  subtle: false,
  repairRate: null,
  probing: {
    ...inspecting({ word: "open", faultsIn, doubtAbout }),
    isPerLanguage: true,
    senses: ["configuration"],
    showsSetUp: succeeded,
  },
};

function openPorts(trace: Trace): string[] {
  return configured(trace, "address").flatMap(({ subject, value }) => (EVERY_INTERFACE.test(value) ? subject : []));
}

function faultsIn(trace: Trace): string[] {
  return openPorts(trace).map((port) => `The program binds port ${port} on every interface.`);
}

function doubtAbout(trace: Trace, aim: Aim): string | undefined {
  if (isGone("address", trace, aim)) return "The program no longer binds any address.";
  // Port 0 asks for any free port, which no client could know.
  const closed = openPorts(aim.ordinary).find((port) => port !== "0" && !openPorts(trace).includes(port));
  const deployment = aim.files.find((file) => DEPLOYMENT.test(file));
  return closed && deployment && `Port ${closed} may now be out of reach where ${deployment} runs the program.`;
}
