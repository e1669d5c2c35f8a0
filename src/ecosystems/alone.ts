import type { Snapshot } from "../model/fix.ts";
import type { Ecosystem, Imports, Project, Provision } from "./ecosystem.ts";
import { exported } from "./files.ts";
import type { Program } from "./program.ts";
import { workspaceWith } from "./provision.ts";
import { provisionFor } from "./recipe/setup.ts";
import { runnable } from "./revision.ts";

/** Undefined where the language's modules cannot run alone, or its toolchain is missing. */
export type Alone = (imports: Imports) => Promise<Record<"base" | "head", Program> | undefined>;

/** Each revision is written out once, however often more packages are asked for. */
export function programsAlone(open: () => Promise<{ project: Project; ecosystem: Ecosystem }>): Alone {
  const folders = new Map<Snapshot, Promise<string>>();
  const provisions = new Map<Snapshot, Provision>();
  return async (imports) => {
    const { project, ecosystem } = await open();
    const toolchain = await ecosystem.toolchain({ ...project, isAlone: true });
    if (!(ecosystem.installOnly || ecosystem.buildCaller) || typeof toolchain === "string") return undefined;
    const programOf = async (snapshot: Snapshot): Promise<Program> => {
      const folder = folders.get(snapshot) ?? exported(snapshot, project.scratch, true);
      folders.set(snapshot, folder);
      const [installed = {}] = await Promise.all([
        ecosystem.installOnly?.(project, snapshot, toolchain, imports),
        folder,
      ]);
      // Where more packages cannot be installed, those that could stay.
      if (Object.keys(installed).length > 0) provisions.set(snapshot, installed);
      const packages = provisions.get(snapshot) ?? {};
      const provision = await runnable(ecosystem, snapshot, provisionFor(project.setup, {}), toolchain, packages);
      const workspace = { ...workspaceWith(await folder, provision), replacedFiles: provision.replacedFiles };
      const program = {
        language: ecosystem.language,
        snapshot,
        workspace,
        directory: project.directory,
        startCommands: [],
      };
      const build = ecosystem.buildCaller?.bind(ecosystem, project, program, toolchain);
      return build ? { ...program, compile: build } : program;
    };
    const [base, head] = await Promise.all([programOf(project.fix.base), programOf(project.fix.head)]);
    return { base, head };
  };
}
