import * as z from "zod";

export const shellCommand = z
  .string()
  .trim()
  .min(1, "a command cannot be empty")
  // A command that is copied from a page may have no-break spaces, at which a shell does not split words.
  .overwrite((command) => command.replaceAll("\u00A0", " "));

const requestLine = z
  .string()
  .trim()
  .regex(/^(GET|HEAD|POST|PUT|PATCH|DELETE) +\/(?!\/).*$/, "write a method and a path, such as GET /notes?q=milk");

/** YAML reads `3000` and `true` as a number and a boolean, and nobody means them as anything but text here. */
const texts = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]));

const RequestInFull = z
  .strictObject({
    request: requestLine.describe("The method and the path, with no host."),
    headers: texts.optional().describe("Its headers."),
    json: z.json().optional().describe("A body to send as JSON."),
    form: texts.optional().describe("A body to send as a form."),
    files: z
      .record(
        z.string(),
        z.strictObject({
          name: z.string().min(1).describe("The file's name."),
          content: z.string().describe("Its text."),
        }),
      )
      .optional()
      .describe("Files to upload, by their field. The fields of form go with them."),
    body: z.string().optional().describe("A body to send as it is written. Give its content-type under headers."),
  })
  .refine(
    ({ json, form, files, body }) => [json, form ?? files, body].filter((given) => given !== undefined).length < 2,
    "a request has one body, so give json, body, or form and files",
  );

export const ExampleRequest = z.union([requestLine, RequestInFull]);
export type ExampleRequest = z.infer<typeof ExampleRequest>;

export const ServiceName = z.enum(["postgres", "redis", "mongodb", "mysql"]);
export type ServiceName = z.infer<typeof ServiceName>;

/** How to bring a project's service to the point where it can be used. Every key is optional. */
export const Recipe = z.strictObject({
  migrate: shellCommand.optional().describe("Makes the database's tables, before the tests and before each start."),
  seed: shellCommand.optional().describe("Adds sample data, after migrate and before each start."),
  start: shellCommand.optional().describe("Starts the service in the foreground. Its port is found by itself."),
  ready: z
    .string()
    .regex(/^\/[!-~]*$/, "write a path, such as /health")
    .optional()
    .describe("A path that answers with a status under 400 once the service can be used, within 40 seconds."),
  env: texts
    .refine(
      (env) => Object.entries(env).every(([name, value]) => /^[A-Za-z_]\w*$/.test(name) && !`${value}`.includes("\0")),
      "a variable's name has only letters, digits and underscores, and its value no NUL",
    )
    .optional()
    .describe(
      "Variables for the build, the tests and the service. ${DATABASE_URL} and the like are filled in, and nothing comes from your shell.",
    ),
  login: z
    .union([requestLine, RequestInFull, z.array(ExampleRequest)])
    .optional()
    .describe("The request or requests that log in. Their cookies and tokens go with every later request."),
  requests: z
    .array(ExampleRequest)
    .optional()
    .describe("Ordinary requests that must keep working. They are tried first."),
  openapi: z
    .string()
    .min(1)
    .overwrite((path) => path.replace(/^\.?\//, ""))
    .optional()
    .describe(
      "An OpenAPI 3 or Swagger 2 file of up to 5 MB. Its example, default and enum values are ordinary use. DELETE operations and references to other files are left out.",
    ),
});
export type Recipe = z.infer<typeof Recipe>;

export const OwnOracle = z
  .strictObject({
    for: z
      .string()
      .min(1)
      .optional()
      .describe("The alerts that it is for: a class, a rule, cwe-N, a file or FILE:LINE. By default, all."),
    security: shellCommand
      .optional()
      .describe("Exits 1, or fails an assertion, while the weakness is open, and 0 once it is closed."),
    legitimate: shellCommand.optional().describe("Exits 0 while ordinary use works."),
    exposed: z
      .string()
      .min(1)
      .optional()
      .describe(
        "Text that the security command prints when it fails for the right reason. Without it, a crash or another exit code needs review.",
      ),
    files: z
      .array(z.string().min(1))
      .optional()
      .describe("Globs of further files that the commands need. A fix's changes to them are set aside."),
  })
  .refine(({ security, legitimate }) => security ?? legitimate, "give a security command, a legitimate one, or both");
export type OwnOracle = z.infer<typeof OwnOracle>;
