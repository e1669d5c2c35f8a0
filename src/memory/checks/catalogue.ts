import { boundQueries } from "./bound-queries.ts";
import { browserStorage } from "./browser-storage.ts";
import type { Check } from "./check.ts";
import { committedFiles } from "./committed-files.ts";
import { describedCode } from "./described-code.ts";
import { forbiddenCode } from "./forbidden-code.ts";
import { guardedInput } from "./guarded-input.ts";
import { guardedRoutes } from "./guarded-routes.ts";
import { headerValues } from "./header-values.ts";
import { listedRoutes } from "./listed-routes.ts";
import { loggedSecrets } from "./logged-secrets.ts";
import { passwordHashes } from "./password-hashes.ts";
import { missingMeasures } from "./missing-measures.ts";
import { openOrigins } from "./open-origins.ts";
import { protectedRoutes } from "./protected-routes.ts";
import { publicSecrets } from "./public-secrets.ts";
import { rawHtml } from "./raw-html.ts";
import { scopedQueries } from "./scoped-queries.ts";
import { shellCommands } from "./shell-commands.ts";
import { stackTraces } from "./stack-traces.ts";
import { writtenSecrets } from "./written-secrets.ts";

/** A ban on a piece of code comes last, since another check may understand the condition that goes with it. */
export const CHECKS: readonly Check[] = [
  boundQueries,
  browserStorage,
  committedFiles,
  describedCode,
  guardedInput,
  guardedRoutes,
  headerValues,
  listedRoutes,
  loggedSecrets,
  passwordHashes,
  missingMeasures,
  openOrigins,
  protectedRoutes,
  publicSecrets,
  rawHtml,
  scopedQueries,
  shellCommands,
  stackTraces,
  writtenSecrets,
  forbiddenCode,
];
