import type { Weakness } from "./weakness.ts";

export const workflowPermissions: Weakness = {
  id: "workflow-permissions",
  title: "Workflow permissions",
  subtle: false,
  repairRate: null,
};
