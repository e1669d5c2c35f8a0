import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Config, configSchema } from "../../src/intake/config.ts";
import { parseYaml } from "../../src/intake/yaml-file.ts";
import { fixtrial } from "../support/cli.ts";
import { temporaryFolder } from "../support/repository.ts";
import { MANIFEST, NOTES, RECIPE } from "./notes.ts";
import { alertedProject } from "./support.ts";

const project = alertedProject(NOTES, 89, MANIFEST);
const run = (...args: string[]) => fixtrial(args, { cwd: project.dir });

test("the published schema is that of the configuration", async () => {
  await expect(`${JSON.stringify(configSchema(), null, 2)}\n`).toMatchFileSnapshot("../../schemas/config.schema.json");
});

test("init writes what it detects, valid with every line switched on, and never overwrites", async () => {
  expect((await run("init")).code).toBe(0);
  const read = () => readFileSync(join(project.dir, "fixtrial.yml"), "utf8");
  const text = read();
  expect(existsSync(join(project.dir, /\$schema=(.*)/.exec(text)![1]))).toBe(true);
  expect(await parseYaml("fixtrial.yml", text, Config)).toEqual(Config.parse({ services: ["postgres"] }));
  expect((await parseYaml("fixtrial.yml", text.replace(/(?<=\n)# /g, ""), Config)).service).toMatchObject({
    migrate: expect.stringContaining("db/schema.sql"),
    login: { request: "POST /login", json: { name: "NAME", password: "PASSWORD" } },
    requests: ["GET /notes"],
  });

  project.write({ "fixtrial.yml": "# mine\n" });
  expect(await run("init")).toMatchObject({ code: 2, stderr: expect.stringContaining("exists already") });
  expect(read()).toBe("# mine\n");
});

test("doctor tries the working tree's recipe", async () => {
  project.write({ "fixtrial.yml": RECIPE });
  const { code, stdout } = await run("doctor");
  expect(stdout).toMatch(/^! configuration .*Commit it/m);
  expect(stdout).toMatch(/^✓ service +starts, logs in, answers its requests$/m);
  expect(code).toBe(0);

  project.write({ "fixtrial.yml": RECIPE.replace("psql -f db/seed.sql", "psql -c 'SELECT * FROM absent'") });
  const broken = await run("doctor", "--format", "json");
  expect(broken.json().checks.at(-1)).toMatchObject({
    status: "problem",
    detail: expect.stringContaining('service.seed failed. ERROR:  relation "absent" does not exist'),
  });
  expect(broken.code).toBe(1);
});

test("doctor lists every fault of the machine, each with its remedy", async () => {
  const { code, stdout } = await fixtrial(["doctor"], { cwd: temporaryFolder(), env: { PATH: "" } });
  expect(stdout).toMatch(/^✗ sandbox .*apt-get install bubblewrap.*\n✗ repository /);
  expect(code).toBe(1);
});
