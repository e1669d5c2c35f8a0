import type { Weakness } from "./weakness.ts";

export const workflowInjection: Weakness = {
  id: "workflow-injection",
  title: "Expression injection in a workflow",
  subtle: true,
  repairRate: null,
};
