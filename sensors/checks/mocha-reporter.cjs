// A reporter for Mocha that writes one JSON line a case.
const { appendFileSync } = require("node:fs");

const report = process.env.FIXTRIAL_REPORT;

module.exports = function Reporter(runner) {
  const record = (status) => (test, error) => {
    const name = test.titlePath?.().join(" > ") ?? test.fullTitle();
    const message = status === "failed" ? String(error?.message ?? error) : "";
    if (message) console.error(`${name}: ${message}`);
    appendFileSync(report, `${JSON.stringify({ name, file: test.file ?? null, status, message })}\n`);
  };
  runner.on("pass", record("passed"));
  runner.on("fail", record("failed"));
  runner.on("pending", record("skipped"));
};
