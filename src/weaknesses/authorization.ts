import type { Weakness } from "./weakness.ts";

export const authorization: Weakness = {
  id: "authorization",
  title: "Missing or wrong authorization",
  subtle: false,
  repairRate: 0.15,
};
