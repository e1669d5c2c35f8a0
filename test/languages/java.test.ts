import { expect, test } from "vitest";
import { flawedProject } from "./support.ts";

const file = "src/main/java/example/archive/ArchiveController.java";
/** Each fix puts one statement before the alert's own. */
const flaw = (rule, at, kind, guard) => ({ rule, file, at, [kind]: `${guard}\n${at}` });

// One trial has both kinds of fix, because building and starting Spring is most of its time.
test("fixes to a Spring Boot service", async () => {
  const trial = flawedProject("spring-archive", [
    flaw(
      "java/path-injection",
      "return Files.readString(file);",
      "sound",
      "if (!file.startsWith(LETTERS)) throw new IllegalArgumentException();",
    ),
    flaw(
      "java/unsafe-deserialization",
      "return (String) in.readObject();",
      "sound",
      'in.setObjectInputFilter(ObjectInputFilter.Config.createFilter("java.lang.String;!*"));',
    ),
    flaw("java/xxe", "var document = factory", "incomplete", "factory.setExpandEntityReferences(false);"),
  ]);
  expect(await trial("sound", "incomplete")).toContainEqual(
    expect.objectContaining({ entry: expect.stringMatching(/^GET \/api\/letters.*recorded in the tests$/) }),
  );
});
