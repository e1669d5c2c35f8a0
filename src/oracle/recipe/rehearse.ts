import type { Program } from "../../ecosystems/program.ts";
import type { OracleGap } from "../../model/oracle.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { didNotStart } from "../gaps.ts";
import { Harnesses } from "../harness/harnesses.ts";
import { plainConfig } from "../harness/config.ts";
import type { OraclePlan } from "../plan.ts";
import { Explorer } from "../search/explorer.ts";
import { Visitor } from "../discover/visitor.ts";
import { environmentFor } from "../discover/environment.ts";
import { followRecipe } from "./follow.ts";

export interface Rehearsal {
  started: boolean;
  gaps: OracleGap[];
}

/** Starts the service and follows the recipe as a trial would, and sends no probe. */
export async function rehearse(plan: OraclePlan, sandbox: Sandbox, program: Program): Promise<Rehearsal> {
  const config = plainConfig(sandbox, program, environmentFor(plan.project, {}));
  const harnesses = new Harnesses(config, config);
  try {
    const { ending, output } = await harnesses.base.launch("service");
    if (ending !== "answered") return { started: false, gaps: [didNotStart(output, plan)] };
    return { started: true, gaps: await followRecipe(new Visitor(new Explorer(plan, harnesses, []))) };
  } finally {
    await harnesses.base.close();
  }
}
