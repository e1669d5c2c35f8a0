import { call, type Weakness } from "./weakness.ts";

export const unsafeDeserialization: Weakness = {
  id: "unsafe-deserialization",
  title: "Unsafe deserialization",
  cwes: [502],
  rules: /deserializ|^B(301|302|506)$/i,
  alertTitles: /deserialization/i,
  sinks: {
    python: [call(/^(c?[pP]ickle|dill|marshal)\.loads?$|^yaml\.(unsafe_|full_)?load(_all)?$|^jsonpickle\.decode$/)],
    java: [call(/^(ObjectInputStream|XMLDecoder)$/)],
  },
  subtle: false,
  repairRate: null,
};
