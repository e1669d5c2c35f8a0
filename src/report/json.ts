import type { View } from "./view.ts";

export const jsonView: View = ({ verdict, attempts, revisions, observations }, { recordFile = null }) =>
  JSON.stringify({ verdict, record: recordFile, attempts, revisions, observations }, null, 2);
