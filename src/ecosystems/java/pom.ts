import { parsed } from "../files.ts";

const SECTIONS = ["dependencyManagement", "dependencies"];
const VERSION = /^\d[\w.+-]*$/;

type Element = Record<string, unknown>;
interface Pom {
  project?: Element & { parent?: Element; properties?: Element };
}

/**
 * Base's POM with the fix's dependencies and version numbers. Its plugins, extensions and repositories stay base's, and
 * it is the same text for two POMs that differ in nothing else.
 */
export async function withDependenciesOf(baseText: string, headText: string): Promise<string> {
  const { XMLBuilder, XMLParser } = await import("fast-xml-parser");
  const options = { ignoreAttributes: false, parseTagValue: false, ignoreDeclaration: true };
  const [pom, { project: head = {} }] = [baseText, headText].map(
    (text) => parsed<Pom>(text, (xml) => new XMLParser(options).parse(xml)) ?? {},
  ) as [Pom, Pom];
  const { project } = pom;
  if (!project) return baseText;

  for (const section of SECTIONS) project[section] = head[section];
  const isVersion = (value: unknown): boolean => typeof value === "string" && VERSION.test(value);
  project.properties = {
    ...project.properties,
    ...Object.fromEntries(Object.entries(head.properties ?? {}).filter(([, value]) => isVersion(value))),
  };
  if (project.parent && head.parent?.artifactId === project.parent.artifactId && isVersion(head.parent?.version)) {
    project.parent.version = head.parent?.version;
  }
  return new XMLBuilder(options).build(pom);
}
