import type { Program } from "../../ecosystems/program.ts";
import { runtimeFor } from "../../languages/runtimes.ts";
import { eventsOf } from "../../model/trace.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { environmentFor } from "../discover/environment.ts";
import type { Project } from "../discover/project.ts";
import { type Route, routesOf } from "../discover/routes.ts";
import { Harness } from "../harness/harness.ts";
import { plainConfig } from "../harness/config.ts";

/** Starts the service, and gives the routes that its framework tells of. It is sent no request of its own. */
export async function servedRoutes(project: Project, sandbox: Sandbox, program: Program): Promise<Route[]> {
  const config = plainConfig(sandbox, program, environmentFor(project, {}));
  const harness = new Harness("base", { ...config, runtime: runtimeFor(program.language ?? undefined) });
  try {
    const told = eventsOf(await harness.launch("service"), "route");
    return routesOf(project.sources, told).routes.filter(({ isWhole }) => isWhole);
  } finally {
    await harness.close();
  }
}
