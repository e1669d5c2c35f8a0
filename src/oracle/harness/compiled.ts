// Where modules have to be compiled, their instrumentation is built into the program that calls them.
import type { Program } from "../../ecosystems/program.ts";
import { shell } from "../../ecosystems/shell.ts";
import type { UnitSupport } from "../../languages/runtime.ts";
import { type FunctionInfo, functionsOf } from "../../syntax/functions.ts";
import { distinct } from "../../weaknesses/grammar/text.ts";
import type { OraclePlan, Target } from "../plan.ts";

/** How many calls away from a line, and then down from there, the code names the fields that an input has to give. */
const NEAR = { callers: 1, callees: 2 };

/** The revision with a caller of the lines' packages, and of those on the way to them that the fix changes. */
export async function withCaller(
  program: Program,
  edits: Map<string, string>,
  targets: Target[],
  plan: OraclePlan,
  support: UnitSupport,
): Promise<Program> {
  const changed = plan.fix.changes.flatMap(({ basePath }) => basePath ?? []);
  const files = distinct([
    ...targets.map(({ place }) => place.file),
    ...targets.flatMap(({ flow }) => changed.filter((file) => flow.calls.some((call) => call.file === file))),
  ]);
  const users = distinct(targets.flatMap(({ flow }) => flow.files));
  const code = targets.map((target) => codeNear(target, plan)).join("\n");
  const source = await support.callerFiles?.(program.snapshot, {
    files,
    users,
    directory: program.directory,
    code,
    edits,
  });
  const compiled = source && (await program.compile?.(source));
  if (!compiled) return program;
  // A revision that does not compile says so whenever it is started, as a module that does not load does.
  if ("failure" in compiled) return { ...program, caller: [...shell('echo "$0"; exit 1'), compiled.failure] };
  const toolchains = [...(program.workspace.toolchains ?? []), ...compiled.folders];
  return {
    ...program,
    caller: compiled.argv,
    leftOut: compiled.leftOut,
    workspace: { ...program.workspace, toolchains },
  };
}

function codeNear({ flow, scene }: Target, { project, fix }: OraclePlan): string {
  const changed = fix.changes.flatMap(({ basePath }) => (basePath && !flow.files.includes(basePath) ? basePath : []));
  const functions = [
    ...flow.functions,
    ...changed.flatMap((file) => functionsOf(file, project.sources.get(file) ?? "")),
  ];
  let near = functions.filter(({ name }) => Number(flow.distances.get(name)) <= NEAR.callers || flow.changed.has(name));
  for (let depth = 0; depth < NEAR.callees; depth++) {
    const callers = near;
    near = functions.filter((info) => callers.some(({ words }) => words.has(info.name)));
  }
  const textOf = ({ file, firstLine, lastLine }: FunctionInfo): string[] =>
    (project.sources.get(file) ?? "").split("\n").slice(firstLine - 1, lastLine);
  return [...near.flatMap(textOf), scene.added].join("\n");
}
