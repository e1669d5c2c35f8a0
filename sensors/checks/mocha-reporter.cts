// A reporter for Mocha that writes one JSON line a case.
import fs = require("node:fs");

interface Test {
  file?: string;
  titlePath?(): string[];
  fullTitle(): string;
}

const report = process.env.FIXTRIAL_REPORT ?? "";

export = function Reporter(runner: NodeJS.EventEmitter): void {
  const record = (status: string) => (test: Test, error?: Error) => {
    const name = test.titlePath?.().join(" > ") ?? test.fullTitle();
    const message = status === "failed" ? String(error?.message ?? error) : "";
    if (message) console.error(`${name}: ${message}`);
    fs.appendFileSync(report, `${JSON.stringify({ name, file: test.file ?? null, status, message })}\n`);
  };
  runner.on("pass", record("passed"));
  runner.on("fail", record("failed"));
  runner.on("pending", record("skipped"));
};
