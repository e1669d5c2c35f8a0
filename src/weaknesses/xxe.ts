import { call, type Weakness } from "./weakness.ts";

export const xxe: Weakness = {
  id: "xxe",
  title: "XML external entities",
  cwes: [611, 776, 827],
  rules: /xxe|^B3(1[3-9]|20)$|\bS2755\b|^SCS00(07|11)$/i,
  alertTitles: /xml external entity/i,
  sinks: {
    python: [call(/(etree|sax|minidom|pulldom)\.(parse\w*|fromstring|XML)$/)],
    java: [call(/([bB]uilder(\(\))?|[pP]arser(\(\))?|[rR]eader)\.parse$|\.(unmarshal|createXMLStreamReader)$/)],
  },
  subtle: false,
  repairRate: 0.4,
};
