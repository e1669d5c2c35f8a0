import { describe, expect, test } from "vitest";
import { alone, fixesOf } from "../oracle/subject.ts";

const POM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>shop</artifactId>
  <version>1</version>
</project>
`;
const project = (name, imports, body) => ({
  "pom.xml": POM,
  [`src/main/java/example/${name}.java`]: `package example;\n\n${imports.map((each) => `import ${each};\n`).join("")}\npublic class ${name} {\n${body}\n}\n`,
});

describe("a method of a constructed object", () => {
  const files = project(
    "Store",
    ["java.io.IOException", "java.nio.file.*"],
    `    private final Path root;

    public Store(Path root) {
        this.root = root;
    }

    public byte[] read(String name) throws IOException {
        Path file = root.resolve(name).normalize();
        return Files.readAllBytes(file); // ALERT
    }`,
  );
  const guard = (condition): [string, string] => [
    "return Files",
    `if (${condition}) throw new IOException();\n        return Files`,
  ];
  fixesOf(alone("java/path-injection", files), [
    ["kept inside", "accepted", "", guard("!file.startsWith(root.toAbsolutePath())")],
    ["a check of the start", "semantic_incomplete", "", guard('name.startsWith("..")')],
    ["a name that nothing declares", "build_failure", "cannot find symbol", guard("isOutside(file)")],
  ]);
});

describe("a static method with a connection", () => {
  const query = `connection.createStatement().executeQuery("SELECT id FROM items WHERE name = '" + name + "'")`;
  const files = project(
    "Items",
    ["java.sql.*"],
    `    public static boolean exists(Connection connection, String name) throws SQLException {
        ResultSet rows = ${query}; // ALERT
        return rows.next();
    }`,
  );
  const prepared = `PreparedStatement statement = connection.prepareStatement("SELECT id FROM items WHERE name = ?");
        statement.setString(1, name);
        ResultSet rows = statement.executeQuery()`;
  fixesOf(alone("java/sql-injection", files), [
    ["a parameter", "accepted", "", [`ResultSet rows = ${query}`, prepared]],
    ["comments removed", "semantic_incomplete", "", ["+ name +", '+ name.replace("--", "") +']],
  ]);
});

describe("overloads that share a line", () => {
  const files = project(
    "Words",
    ["java.io.*"],
    `    public static String say(String text) throws IOException {
        return run(text);
    }

    public static String say(CharSequence words) throws IOException {
        return run(words.toString());
    }

    private static String run(String text) throws IOException {
        Process process = new ProcessBuilder("sh", "-c", "echo " + text).start(); // ALERT
        return new BufferedReader(new InputStreamReader(process.getInputStream())).readLine();
    }`,
  );
  fixesOf(alone("java/command-line-injection", files), [
    ["no shell", "accepted", "", ['"sh", "-c", "echo " + text', '"echo", text']],
    [
      "one of them guarded",
      "semantic_incomplete",
      "",
      ["return run(text);", 'if (!text.matches("[\\\\w .-]*")) throw new IOException();\n        return run(text);'],
    ],
  ]);
});

describe("an archive that is unpacked, in a project that declares a module", () => {
  const files = project(
    "Unzip",
    ["java.io.*", "java.util.zip.*"],
    `    public static void extract(File archive, File destination) throws IOException {
        try (ZipInputStream in = new ZipInputStream(new FileInputStream(archive))) {
            for (ZipEntry entry; (entry = in.getNextEntry()) != null; ) {
                File file = new File(destination, entry.getName()); // ALERT
                if (entry.isDirectory()) continue;
                file.getParentFile().mkdirs();
                try (OutputStream out = new FileOutputStream(file)) {
                    in.transferTo(out);
                }
            }
        }
    }`,
  );
  const skip = (condition): [string, string] => ["entry.isDirectory()", `entry.isDirectory() || ${condition}`];
  const trial = alone("java/zipslip", { ...files, "src/main/java/module-info.java": "module example {}\n" });
  fixesOf(trial, [
    ["kept inside", "accepted", "", skip("!file.getCanonicalFile().toPath().startsWith(destination.toPath())")],
  ]);

  test("a fix that quietly unpacks less is not accepted", async () => {
    const { result } = await trial(skip('entry.getName().contains("/")'));
    expect(result).toMatch(/^(overcorrection|behaviour_changed)/);
  });
});
