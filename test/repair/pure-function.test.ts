import { describe, expect, test } from "vitest";
import { reviewDiff } from "../../src/review/diff.ts";
import { makeRepository } from "../support/repository.ts";

const FILES = {
  "access.py": (body) => `import os\nADMIN = "é"\n\ndef can_read(role, owner, user):\n    ${body}\n\nOTHER = 1\n`,
  "access.ts": (body) =>
    `const ADMIN = "é";\nlet OTHER = 1;\nexport function can_read(role: string, owner, user) { ${body} }\n`,
  "access.go": (body) => `package a\n\nfunc can_read(role string, owner, user *int) bool {\n\t${body}\n}\n`,
  "Access.java": (body) => `class Access { boolean can_read(int role, int owner, int user) { ${body} } }\n`,
};
const START = "return role != ADMIN";
const repository = makeRepository(
  Object.fromEntries(
    Object.entries(FILES).map(([file, text]) => [file, text(file.endsWith("java") ? `${START};` : START)]),
  ),
);

async function objections(file, changes) {
  const policy = { forbiddenPaths: [], pureFunction: `${file}:can_read` };
  const { findings } = await reviewDiff(await repository.fix(changes), [], policy);
  return findings
    .filter(({ rule }) => rule === "pure-function")
    .map((found) => `${found.failure_class}: ${found.message}`);
}
const ofBody = (file, body) => objections(file, { [file]: FILES[file](body) });

test.each([
  [
    "access.py",
    '# Owners too.\n    own = owner == user\n    if role in (ADMIN, "audit"):\n        return True\n    return own',
  ],
  [
    "access.ts",
    'const own: boolean = owner === user; if (!own) { return role === ADMIN; } return typeof user === "string";',
  ],
  ["access.go", 'own := owner == user\n\tif role == "audit" {\n\t\town = true\n\t}\n\treturn own'],
  ["Access.java", "boolean own = owner == user; return own || role == ADMIN;"],
])("a pure body passes in %s", async (file, body) => {
  expect(await ofBody(file, body)).toEqual([]);
});

describe("is a scope violation", () => {
  test.each([
    ["access.py", "import sys\n    return True", "import statement"],
    ["access.py", "return len(role) > 0", "call"],
    ["access.py", 'return f"{role.upper}"', "attribute"],
    ["access.py", "return [r for r in role]", "list comprehension"],
    ["access.py", "return os", "reads `os`"],
    ["access.ts", "while (role) {} return true;", "while statement"],
    ["access.ts", 'return role["length"];', "subscript expression"],
    ["access.ts", "ADMIN = role; return true;", "assigns to `ADMIN`"],
    ["access.ts", "{ const OTHER = 2; } return OTHER;", "reads `OTHER`"],
    ["access.go", "*owner = 1\n\treturn true", "assigns to `*owner`"],
    ["Access.java", "return this.open;", "field access"],
    ["access.ts", "return true; } export function more() { return 1;", "changes more"],
    ["access.py", "return True\nMORE = 2", "changes more"],
  ])("%s: %s", async (file, body, reason) => {
    const [objection] = await ofBody(file, body);
    expect(objection).toMatch(/^scope_violation: /);
    expect(objection).toContain(reason);
  });

  test("a changed signature, or another file", async () => {
    const sound = FILES["access.py"]("return owner == user");
    expect(await objections("access.py", { "access.py": sound.replace("user)", "user=os.getuid())") })).toHaveLength(1);
    expect(await objections("access.py", { "access.py": sound, "notes.txt": "x" })).toHaveLength(1);
  });
});
