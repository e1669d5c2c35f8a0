import { assignment, call, type Weakness } from "./weakness.ts";

export const domXss: Weakness = {
  id: "dom-xss",
  title: "DOM cross-site scripting",
  cwes: [],
  rules: /xss-through-dom|^js\/xss$|DOMXSS|no-unsanitized|unsafe-jquery-plugin/i,
  alertTitles: /dom text reinterpreted|client-side cross-site|jquery plugin/i,
  sinks: {
    javascript: [
      assignment(/\.(innerHTML|outerHTML|srcdoc)$/),
      call(/document\.write(ln)?$|\.html$/),
      call(/\.insertAdjacentHTML$/, 1),
    ],
  },
  subtle: true,
  repairRate: 0.17,
};
