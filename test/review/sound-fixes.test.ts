import { describe, expect, test } from "vitest";
import { reviewAlert } from "../../src/review/alert.ts";
import { alertAt, project } from "./project.ts";
import { SERVICES } from "./sound-fixes.ts";

describe.each(SERVICES)("sound fixes of $rule", ({ rule, sink, source, files, fixes }) => {
  const placeOf = ([file, text]: [string, string]) =>
    `${file}:${(files[file] ?? "").split("\n").findIndex((line) => line.includes(text)) + 1}`;
  const alert = alertAt(rule, placeOf(sink), placeOf(source));
  const service = project(files, [alert]);

  test.each(fixes)("%s", async (_, shape, edits) => {
    const findings = (await service.findings(edits)).filter((finding) => !finding.includes(" noted "));
    expect({ findings, ...(await reviewAlert(await service.fix(edits), alert)) }).toMatchObject({
      findings: [],
      shape,
    });
  });
});
