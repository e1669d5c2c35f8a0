// A fix may hold only under some values of a variable, so it is tried under those that the repository deploys with.
import { parseEnv } from "node:util";
import { isRecord, type Value } from "../../model/action.ts";
import type { Fix, Snapshot } from "../../model/fix.ts";
import { isTestFile, languageOf } from "../../model/language.ts";
import { textOf } from "../../weaknesses/grammar/text.ts";
import type { Flow } from "./flow.ts";
import type { Project } from "./project.ts";

type Variables = Record<string, string>;

export interface Deployment {
  /** From the Dockerfile and the compose files. The trial runs under these. */
  deployed: Variables;
  /** Other values that the example files give to variables which the fix's own lines read. */
  examples: Variables;
}

const DOCKERFILE = /(^|\/)(Dockerfile|Containerfile)(\.prod\w*)?$/;
const COMPOSE = /(^|\/)(docker-)?compose(\.prod\w*)?\.ya?ml$/;
const EXAMPLE = /(^|\/)\.env\.\w+$/;
/** A level or a flag. Addresses, paths and secrets belong to a machine that is not this one. */
const SWITCH = /^[a-z]{1,12}$|^\d$/i;
const NAMES_A_MACHINE = /HOST|PORT|USER|PASS|SECRET|KEY|TOKEN|DATABASE|(^|_)DB(_|$)/;

/** `stated` are the variables of the recipe, which has the last word. */
export async function deploymentOf(fix: Fix, project: Project, flows: Flow[], stated = {}): Promise<Deployment> {
  const changed = fix.changes.filter(({ headPath }) => headPath && languageOf(headPath) && !isTestFile(headPath));
  const added = changed.flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.added)).join("\n");
  const near = changed.flatMap(({ basePath }) => [basePath ?? "", ...(flows[0]?.importsOf(basePath ?? "") ?? [])]);
  const code = added + near.map((file) => project.sources.get(file)).join("\n");
  const readBy = (text: string, variables: Variables): Variables => {
    // Optimized Python leaves every assertion out.
    const names = new Set([...(text.match(/\w+/g) ?? []), ...(/^\s*assert /m.test(added) ? ["PYTHONOPTIMIZE"] : [])]);
    return Object.fromEntries(
      Object.entries(variables).filter(
        ([name, value]) => names.has(name) && !(name in stated) && SWITCH.test(value) && !NAMES_A_MACHINE.test(name),
      ),
    );
  };
  const inFiles = (pattern: RegExp, read: (text: string) => Variables | Promise<Variables>): Promise<Variables> =>
    variablesIn(
      fix.base,
      project.files.filter((file) => pattern.test(file) && isAbove(file, near)),
      read,
    );

  const deployed = readBy(code, {
    ...(await inFiles(DOCKERFILE, ofDockerfile)),
    ...(await inFiles(COMPOSE, ofCompose)),
  });
  const examples = Object.entries(readBy(added, await inFiles(EXAMPLE, (text) => parseEnv(text) as Variables)));
  return { deployed, examples: Object.fromEntries(examples.filter(([name]) => !(name in deployed))) };
}

function isAbove(file: string, sources: string[]): boolean {
  return sources.some((source) => source.startsWith(file.replace(/[^/]*$/, "")));
}

async function variablesIn(
  snapshot: Snapshot,
  files: string[],
  read: (text: string) => Variables | Promise<Variables>,
): Promise<Variables> {
  return Object.assign({}, ...(await Promise.all(files.map(async (file) => read((await snapshot.read(file)) ?? "")))));
}

/** Only the last stage becomes the image. */
function ofDockerfile(text: string): Variables {
  const stage =
    text
      .replace(/\\\r?\n/g, " ")
      .split(/^FROM /im)
      .at(-1) ?? "";
  const pairs = [...stage.matchAll(/^\s*ENV\s+(.*)/gim)].flatMap(([, line = ""]) =>
    [...line.matchAll(line.includes("=") ? /(\w+)=["']?([^\s"']*)/g : /(\w+)\s+["']?([^\s"']*)/g)].map((pair) =>
      pair.slice(1),
    ),
  );
  const isOptimized = /^\s*(CMD|ENTRYPOINT).*python[\d.]*\W+-OO?\b/im.test(stage);
  return { ...Object.fromEntries(pairs), ...(isOptimized && { PYTHONOPTIMIZE: "1" }) };
}

async function ofCompose(text: string): Promise<Variables> {
  const document = (await import("yaml")).parseDocument(text, { merge: true });
  const { services } = Object(document.errors.length > 0 ? {} : document.toJS()) as { services?: Value };
  const pairs = Object.values(isRecord(services) ? services : {}).flatMap((service) => {
    const { environment } = Object(service) as { environment?: Value };
    if (Array.isArray(environment)) return environment.map((line) => textOf(line).split(/=(.*)/s).slice(0, 2));
    return Object.entries(isRecord(environment) ? environment : {}).map(([name, value]) => [
      name,
      `${value as string}`,
    ]);
  });
  return Object.fromEntries(pairs.map(([name, value = ""]) => [name, value.replace(/^\$\{\w+:?-(.*)\}$/, "$1")]));
}
