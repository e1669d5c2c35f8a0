import type { Program } from "../../ecosystems/program.ts";
import { runtimeFor } from "../../languages/runtimes.ts";
import { eventsOf } from "../../model/outcome.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { environmentFor } from "../discover/environment.ts";
import type { Project } from "../discover/project.ts";
import { type Route, routesOf } from "../discover/routes.ts";
import { Lab } from "../harness/lab.ts";
import { plainRig } from "../harness/rig.ts";

/** Starts the service, and gives the routes that its framework tells of. It is sent no request of its own. */
export async function servedRoutes(project: Project, sandbox: Sandbox, program: Program): Promise<Route[]> {
  const rig = plainRig(sandbox, program, environmentFor(project, {}));
  const lab = new Lab("base", { ...rig, runtime: runtimeFor(program.language ?? undefined) });
  try {
    const told = eventsOf(await lab.launch("service"), "route");
    return routesOf(project.sources, told).routes.filter(({ isWhole }) => isWhole);
  } finally {
    await lab.close();
  }
}
