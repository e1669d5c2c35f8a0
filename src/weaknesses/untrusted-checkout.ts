import type { Weakness } from "./weakness.ts";

export const untrustedCheckout: Weakness = {
  id: "untrusted-checkout",
  title: "Checkout of untrusted code",
  subtle: true,
  repairRate: null,
};
