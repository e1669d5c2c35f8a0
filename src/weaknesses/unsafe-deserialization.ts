import { call, type Weakness } from "./weakness.ts";

export const unsafeDeserialization: Weakness = {
  id: "unsafe-deserialization",
  title: "Unsafe deserialization",
  cwes: [502],
  rules: /deserializ|^B(301|302|506)$|^(SCS0028|BRAKE0025)$/i,
  alertTitles: /deserialization/i,
  sinks: {
    python: [call(/^(c?[pP]ickle|dill|marshal)\.loads?$|^yaml\.(unsafe_|full_)?load(_all)?$|^jsonpickle\.decode$/)],
    java: [call(/^(ObjectInputStream|XMLDecoder)$/)],
  },
  dangerousPart: (values, { node }) => (/Safe(Loader|Constructor)/.test(node.text()) ? [] : values),
  subtle: false,
  repairRate: null,
};
