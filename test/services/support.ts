import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { verify } from "../../src/index.ts";
import { type Files, makeRepository } from "../support/repository.ts";

const MODULES = fileURLToPath(new URL("../../node_modules", import.meta.url));
const manifestOf = (name: string) => JSON.parse(readFileSync(join(MODULES, name, "package.json"), "utf8"));

/** A repository with one alert, at the line marked `// alert`, and with these of Fixtrial's own packages installed. */
export function alertedProject(files: Record<string, string>, cwe: number, { packages = [], ...manifest } = {}) {
  const dependencies = Object.fromEntries(packages.map((name) => [name, manifestOf(name).version]));
  const repository = makeRepository({
    ".gitignore": "node_modules\n",
    "package.json": JSON.stringify({ name: "sample", dependencies, ...manifest }),
    ...files,
  });
  const wanted = new Set<string>(packages);
  for (const name of wanted) {
    cpSync(join(MODULES, name), join(repository.dir, "node_modules", name), { recursive: true });
    const { dependencies: needed, optionalDependencies, bin = {} } = manifestOf(name);
    for (const other of Object.keys({ ...needed, ...optionalDependencies }))
      if (existsSync(join(MODULES, other))) wanted.add(other);
    if (bin[name])
      cpSync(join(MODULES, ".bin", name), join(repository.dir, "node_modules/.bin", name), { verbatimSymlinks: true });
  }
  const [file, text] = Object.entries(files).find(([, code]) => / alert$/m.test(code))!;
  const alert = `${file}:${text.split("\n").findIndex((line) => line.endsWith(" alert")) + 1}`;

  /** Tries a fix, given as changed files or as a replacement in the alert's file. */
  const trial = async (fix: Files | [string, string], options = {}) => {
    const changes = Array.isArray(fix) ? { [file]: text.replace(fix[0], () => fix[1]) } : fix;
    const { dir: repo, stateDir } = repository;
    const head = repository.branch("fix", changes);
    const result = await verify({ repo, stateDir, base: "main", head, alert: [alert], cwe: [cwe], ...options });
    const { attempts, observations } = result.record;
    return { ...attempts[0], oracle: observations.alerts[0].oracle!, checks: observations.checks!, result };
  };
  return { ...repository, alert, trial };
}

/** The configuration that a next step asks for. */
export function suggestedIn(nextStep: string) {
  return [...nextStep.matchAll(/`([^`]+)`/g)].map(([, yaml]) => `${yaml}\n`).join("");
}
