import { call, type Weakness } from "./weakness.ts";

export const nosqlInjection: Weakness = {
  id: "nosql-injection",
  title: "NoSQL injection",
  cwes: [943],
  rules: /nosql/i,
  alertTitles: /nosql/i,
  sinks: {
    javascript: [
      call(
        /\.(findOne\w*|findAsync|updateOne|updateMany|deleteOne|deleteMany|countDocuments|aggregate)$|(^[A-Z]\w*|collection(\(.*\))?|db\.\w+)\.find$/,
      ),
    ],
    python: [call(/\.(find_one\w*|update_one|update_many|delete_one|delete_many|count_documents|aggregate)$/)],
  },
  subtle: false,
  repairRate: null,
};
