import type { TestCase } from "../model/checks.ts";
import type { TestOutput } from "./ecosystem.ts";

interface Element {
  $name?: string;
  $classname?: string;
  $file?: string;
  $message?: string;
  "#text"?: string;
  testsuites?: Element[];
  testsuite?: Element[];
  testcase?: Element[];
  failure?: Element[];
  error?: Element[];
  skipped?: Element[];
}

/** The cases of JUnit XML reports, as pytest, Maven and Gradle write them. A truncated report gives none. */
export async function junitCases({ reports }: TestOutput): Promise<TestCase[]> {
  const { XMLParser, XMLValidator } = await import("fast-xml-parser");
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: "$",
    htmlEntities: true,
    isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
  });
  return reports
    .filter((xml) => XMLValidator.validate(xml) === true)
    .flatMap((xml) => casesIn(parser.parse(xml) as Element));
}

function casesIn(element: Element): TestCase[] {
  const own = (element.testcase ?? []).map((test): TestCase => {
    const fault = test.failure ?? test.error;
    return {
      name: [test.$classname, test.$name].filter(Boolean).join("."),
      file: test.$file ?? null,
      status: fault ? "failed" : test.skipped ? "skipped" : "passed",
      message: (test.error && lastErrorIn(test.error[0])) ?? fault?.[0]?.$message ?? "",
    };
  });
  return [...own, ...[...(element.testsuites ?? []), ...(element.testsuite ?? [])].flatMap(casesIn)];
}

/** For a file that does not load, pytest's message says only that. It marks the cause with an E in the traceback. */
function lastErrorIn(error: Element | undefined): string | undefined {
  return `${error?.["#text"]}`.match(/(?<=^E {3,})\S.*/gm)?.findLast((line) => /Error\b|not found/.test(line));
}
