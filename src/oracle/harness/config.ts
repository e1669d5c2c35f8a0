import type { Program, StartCommand } from "../../ecosystems/program.ts";
import type { Action } from "../../model/action.ts";
import type { AgentSettings } from "../../model/agent.ts";
import { firstOfEach } from "../../model/groups.ts";
import type { Trace, Sense } from "../../model/trace.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { SECRET } from "../../weaknesses/clear-text-logging.ts";
import { distinct } from "../../weaknesses/grammar/text.ts";
import type { Input } from "../inputs/input.ts";
import type { OraclePlan, Target } from "../plan.ts";
import type { Runtime } from "../../languages/runtime.ts";
import { sensorless } from "../../languages/sensorless.ts";
import { environmentFor } from "../discover/environment.ts";
import type { Adaptation } from "./adapt.ts";
import { makeCertificates } from "./certificate.ts";
import type { SetUpLine } from "./start-up.ts";

/** What every session of one revision has in common. */
export interface HarnessConfig {
  sandbox: Sandbox;
  program: Program;
  runtime: Runtime;
  agent: Omit<AgentSettings, "agentFolder">;
  senses: Sense[];
  /** The workspace's root as inputs name it, whichever folder a session really has. */
  root: string;
  /** Variables that the repository deploys with. They replace those of the sandbox. */
  deployed?: Record<string, string>;
  /** Settings without which the project would not start. */
  environment: Record<string, string>;
  /** Instrumented source files, by their paths in the repository, which each session writes first. */
  edits?: Map<string, string> | undefined;
  /** The ids of the lines that cannot report for themselves. */
  unwatched?: number[];
  setUpLines?: SetUpLine[];
  /** How clients follow what the fix asks of them. Only head has any. */
  adaptations?: Adaptation[];
  witness?: Witness | undefined;
}

/** Is told what a revision did, for whoever wants to repeat it outside the harness. */
export interface Witness {
  /** `fixedPort` is absent when the service takes its port from `PORT`. */
  launched(launch: Pick<StartCommand, "argv" | "env"> & { fixedPort: number | undefined }): void;
  played(play: { input: Input; action: Action; trace: Trace }): void;
}

/** What ordinary use does is compared whatever the weakness, and what a fix puts off is not waited for. */
const ALWAYS: Sense[] = ["files", "processes", "sql", "timers"];
const BUILDS_PATTERN = /\bRegExp\b|\bre\.\w+\(/;
const MAX_PROGRAMS = 60;
const MAX_HOSTS = 30;
const READS_PORT = /env(iron)?\W+(get\W+)?PORT\b/;

export type ConfigOf = (revision: "base" | "head", program: Program) => HarnessConfig;

/** Makes the configuration of either revision. */
export async function configMaker(
  plan: OraclePlan,
  targets: Target[],
  runtime: Runtime,
  sandbox: Sandbox,
  recordedEnvironment: Record<string, string>,
  unitSettings?: Record<string, string>,
): Promise<ConfigOf> {
  const senses = distinct([
    ...targets.flatMap(({ probing }) => probing.senses),
    ...ALWAYS,
    // A module that runs alone has to be given the hosts that it looks for.
    ...(unitSettings ? ["network" as const] : []),
    ...(targets.some(({ scene }) => BUILDS_PATTERN.test(scene.added)) ? ["patterns" as const] : []),
  ]);
  const commands = targets
    .filter(({ probing }) => probing.senses.includes("processes"))
    .flatMap(({ scene }) => scene.constants);
  const programs = [...new Set(commands.flatMap((text) => /^[a-z][\w-]{1,30}(?= |$)/.exec(text) ?? []))].slice(
    0,
    MAX_PROGRAMS,
  );
  const environment = { ...newSecrets(targets), ...environmentFor(plan.project, recordedEnvironment), ...unitSettings };
  const named = [...targets.flatMap(({ scene }) => scene.constants), ...Object.values(environment)];
  const hosts = new Set(
    named.flatMap((text) => /(?:^|\/\/)((?:[a-z\d-]+\.)+[a-z]{2,})(?:[/:]|$)/.exec(text)?.[1] ?? []),
  );
  const certificates = senses.includes("network") ? await makeCertificates([...hosts].slice(0, MAX_HOSTS)) : undefined;
  // No certificate can name every host that a probe makes up, so it is checked only where that is the question.
  if (certificates && !targets.some(({ probing }) => probing.checksCertificates))
    Object.assign(environment, { NODE_TLS_REJECT_UNAUTHORIZED: "0", FIXTRIAL_TRUST_ANY: "1" });
  const sshHosts = senses.includes("ssh") ? ["example.test", ...hosts] : undefined;
  const readsPort = [...plan.project.sources.values()].some((text) => READS_PORT.test(text));
  const adaptations = firstOfEach(
    targets.filter(({ probing }) => probing.adapted),
    ({ scene }) => scene.alert.rule,
  );
  return (revision, program) => ({
    sandbox,
    program,
    runtime,
    senses,
    setUpLines: targets.flatMap(({ id, probing: { showsSetUp } }) => (showsSetUp ? { id, shows: showsSetUp } : [])),
    adaptations: revision === "head" ? adaptations : [],
    environment,
    deployed: plan.deployment.deployed,
    agent: { mark: plan.mark, timed: senses.includes("time"), readsPort, programs, certificates, sshHosts },
    root: program.workspace.root,
  });
}

/** Where a batch replaces several secrets, the variable that a line names itself comes last, and so stands. */
function newSecrets(targets: Target[]): Record<string, string> {
  const pairs = (["added", "addedAtLine"] as const).flatMap((part) =>
    targets.flatMap(({ probing, scene }) => {
      const value = probing.newSecret?.(scene);
      const names = scene.newVariables.filter((name) => SECRET.test(name) && scene[part].includes(name));
      return value === undefined ? [] : names.map((name) => [name, value]);
    }),
  );
  return Object.fromEntries(pairs);
}

/** For running a revision as it is, in any language. */
export function plainConfig(sandbox: Sandbox, program: Program, environment: Record<string, string>): HarnessConfig {
  const agent = { mark: "marker", programs: [] };
  return { sandbox, program, runtime: sensorless, senses: [], environment, agent, root: program.workspace.root };
}

/** Whether the modules run with stand-ins for what they lack. */
export function runsAlone({ environment }: HarnessConfig): boolean {
  return "FIXTRIAL_UNIT" in environment;
}
