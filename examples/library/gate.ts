// Usage: npx tsx gate.ts REPOSITORY SCAN PATCH
import { InputError, render, verify } from "fixtrial";

const [repo, alerts, patch] = process.argv.slice(2);

try {
  const { verdict, attempts, record } = await verify({ repo, alerts, patch });
  for (const { alert, failure_class } of attempts) {
    console.log(`${alert.file}:${alert.line} ${failure_class ?? "fixed"}`);
  }
  console.log(await render(record, "markdown"));
  process.exitCode = verdict === "accepted" ? 0 : 1;
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
