import { call, type Weakness } from "./weakness.ts";

export const sqlInjection: Weakness = {
  id: "sql-injection",
  title: "SQL injection",
  cwes: [89, 564],
  rules: /(?<!no)sql-?i(njection)?\b|concatenated-sql|^B(608|610|611)$|^G(201|202|701)$|^SQL_|\bS3649\b/i,
  alertTitles: /(database|sql) query built|query built from|sql injection/i,
  sinks: {
    javascript: [
      call(/\.(query|execute|prepare|raw|whereRaw|orderByRaw|unsafe|\$queryRawUnsafe|\$executeRawUnsafe)$/),
      call(/(db|database|sqlite|conn\w*)\.(all|get|run|each|exec)$/i),
    ],
    python: [call(/\.(execute|executemany|executescript|raw|extra)$|^(text|RawSQL)$/)],
    java: [
      call(/\.(executeQuery|executeUpdate|execute|prepareStatement|createQuery|createNativeQuery|query|queryFor\w+)$/),
    ],
    go: [call(/\.(Query|QueryRow|Exec|Prepare|Raw)$/), call(/\.(Query|QueryRow|Exec|Prepare)Context$/, 1)],
  },
  subtle: false,
  repairRate: null,
};
