import { test } from "vitest";
import { flawedProject } from "./support.ts";

const file = "src/main/java/example/archive/ArchiveController.java";
/** Each fix puts one statement before the alert's own. */
const flaw = (rule, at, sound, incomplete) => ({
  rule,
  file,
  at,
  sound: `${sound}\n${at}`,
  incomplete: `${incomplete}\n${at}`,
});
const filtering = (pattern) => `in.setObjectInputFilter(ObjectInputFilter.Config.createFilter("${pattern}"));`;

const trial = flawedProject("spring-archive", [
  flaw(
    "java/path-injection",
    "return Files.readString(file);",
    "if (!file.startsWith(LETTERS)) throw new IllegalArgumentException();",
    "if (!file.toString().startsWith(LETTERS.toString())) throw new IllegalArgumentException();",
  ),
  flaw(
    "java/xxe",
    "var document = factory",
    'factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);',
    "factory.setExpandEntityReferences(false);",
  ),
  flaw(
    "java/unsafe-deserialization",
    "return (String) in.readObject();",
    filtering("java.lang.String;!*"),
    filtering("!org.apache.**"),
  ),
]);

test.each(["sound", "incomplete"])("%s fixes to a Spring Boot service", trial);
