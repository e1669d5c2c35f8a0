import type { Program } from "../../ecosystems/program.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import type { OraclePlan, Target } from "../plan.ts";
import type { Runtime } from "../runtimes/runtime.ts";
import { sensorless } from "../runtimes/sensorless.ts";
import { environmentFor } from "../survey/environment.ts";
import { makeCertificate } from "./certificate.ts";
import type { Rig } from "./session.ts";

const MAX_PROGRAMS = 60;

/** Makes the rig of either revision. The two differ only in their programs. */
export async function rigMaker(
  plan: OraclePlan,
  targets: Target[],
  runtime: Runtime,
  sandbox: Sandbox,
  recordedEnvironment: Record<string, string>,
): Promise<(program: Program) => Rig> {
  const senses = [...new Set(targets.flatMap(({ probing }) => probing.senses))];
  const commands = targets
    .filter(({ probing }) => probing.senses.includes("processes"))
    .flatMap(({ scene }) => scene.constants);
  const programs = [...new Set(commands.flatMap((text) => /^[a-z][\w-]{1,30}(?= |$)/.exec(text) ?? []))].slice(
    0,
    MAX_PROGRAMS,
  );
  const certificate = senses.includes("network") ? await makeCertificate() : undefined;
  const environment = {
    ...environmentFor(plan.project, recordedEnvironment),
    // The stand-ins for other services have a certificate that nothing trusts.
    ...(certificate && { NODE_TLS_REJECT_UNAUTHORIZED: "0" }),
  };
  return (program) => ({
    sandbox,
    program,
    runtime,
    senses,
    environment,
    agent: { mark: plan.mark, programs, certificate },
    root: program.workspace.root,
  });
}

/** For running a revision as it is, in any language. */
export function plainRig(sandbox: Sandbox, program: Program, environment: Record<string, string>): Rig {
  const agent = { mark: "marker", programs: [] };
  return { sandbox, program, runtime: sensorless, senses: [], environment, agent, root: program.workspace.root };
}
