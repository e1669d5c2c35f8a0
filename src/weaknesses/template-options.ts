import { isRecord } from "../model/action.ts";
import { isRequest, SLOTLESS } from "./effects/faults.ts";
import { product } from "./grammar/text.ts";
import type { Aim, Probe } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

export const templateOptions: Weakness = {
  id: "template-options",
  title: "Template options from the input",
  subtle: false,
  repairRate: null,
  probing: {
    ...SLOTLESS,
    isPerLanguage: true,
    senses: ["files"],
    concerns: isRequest,
    markers: ({ workingFolder, mark }) => ({
      files: ["hbs", "handlebars"].map((end) => ({ path: `${workingFolder}/${mark}.${end}`, text: "marker" })),
      linksIn: [],
    }),
    probes,
    effect: ({ touched }) =>
      touched.length > 0 ? { word: "read", detail: "The input chose a marker file as the page's layout." } : undefined,
  },
};

/** Express hands a view's values to the engine as its options too, and Handlebars takes the name of a file from them. */
function probes({ request, mark, workingFolder }: Aim): Probe[] {
  const layouts = [...product(["../", "../../", "../../../", "....//"], [mark]), `${workingFolder}/${mark}`];
  return layouts
    .flatMap((layout) => [
      { query: { ...request?.query, layout } },
      ...(isRecord(request?.body) ? [{ body: { ...request.body, layout } }] : []),
    ])
    .map((parts) => ({ value: "127.0.0.1", exact: true, request: parts }));
}
