import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Recording } from "../ecosystems/program.ts";
import type { Recipe } from "../intake/recipe.ts";
import { probingFor } from "../languages/probes.ts";
import type { Alert, Place } from "../model/alert.ts";
import type { Fix } from "../model/fix.ts";
import { type Language, languageOf } from "../model/language.ts";
import { packagePath } from "../process/installation.ts";
import type { Probing, Scene } from "../weaknesses/probing.ts";
import { inScript, withScripts } from "../languages/embedded.ts";
import { type Deployment, deploymentOf } from "./discover/deployment.ts";
import { Instrumenter } from "./harness/instrumenter.ts";
import { markFor } from "./inputs/mark.ts";
import { runtimeFor } from "../languages/runtimes.ts";
import { type Flow, flowFinder } from "./discover/flow.ts";
import { type Project, readProject } from "./discover/project.ts";
import { sceneOf } from "./discover/scene.ts";
import { renderingOf } from "./discover/templates.ts";
import { weaknessAt } from "./discover/weakness-at.ts";

export interface OracleRequest {
  fix: Fix;
  targets: { alert: Alert; siblings: Place[] }[];
  scratch: string;
  seed: number;
  recipe?: Recipe;
  intended?: string[];
  holdOut?: boolean;
}

/** A line to reach and expose: an alert's own, or a sibling's. */
export interface Target {
  /** How the sensor names the line. */
  id: number;
  place: Place;
  /** Where the scanner saw the input enter. */
  source: Place | undefined;
  probing: Probing;
  scene: Scene;
  flow: Flow;
  /** Whether the line runs in a browser. */
  inPage: boolean;
  /** Set when part of the variants is kept back for a later trial. */
  holdOutSeed?: number;
}

export interface OraclePlan {
  fix: Fix;
  seed: number;
  mark: string;
  project: Project;
  recipe: Recipe;
  /** The inputs that base's configuration lets a fix treat otherwise. */
  intended: string[];
  deployment: Deployment;
  /** One for each alert asked about; `target` is absent where there is no oracle for the weakness. */
  trials: { alert: Alert; target?: Target; siblings: Target[] }[];
  instrumenter: Instrumenter;
  /** The instrumented files of head. Those of base are in the recording. */
  headEdits: Map<string, string>;
  recording: Recording;
  recordingFile: string;
}

const MAX_SIBLINGS = 12;
const MAX_INSTRUMENTED = 12;

/** Reads base, and says how to instrument it so that its one test run teaches the oracle how the project is used. */
export async function planOracle({
  fix: written,
  targets,
  scratch,
  seed,
  recipe = {},
  intended = [],
  holdOut,
}: OracleRequest): Promise<OraclePlan> {
  const mark = markFor(seed);
  const scripts = await Promise.all(targets.map(({ alert }) => inScript(alert, written.base)));
  const fix = withScripts(
    written,
    scripts.flatMap((place) => place?.file ?? []),
  );
  const sinks = await Promise.all(
    targets.map(async ({ alert }, index) => scripts[index] ?? renderingOf(alert, fix.base)),
  );
  const places = [
    ...sinks,
    ...targets.flatMap(({ alert, siblings }) => [alert, ...alert.flow, ...siblings.slice(0, MAX_SIBLINGS)]),
  ];
  const project = await readProject(fix.base, [...new Set(places.map(({ file }) => file))]);
  const findFlow = flowFinder(project, fix);
  const lineIds = new Map<string, number>();
  const weaknesses = await Promise.all(targets.map(({ alert }) => weaknessAt(alert, fix.base)));

  const trials = targets.map(({ alert, siblings }, index) => {
    const sink = sinks[index] ?? alert;
    const probing = probingFor(weaknesses[index], languageOf(sink.file));
    if (!probing) return { alert, siblings: [] };
    const targetAt = ({ file, line }: Place, steps: Place[]): Target => {
      const place = { file, line };
      const id = lineIds.get(`${file}:${line}`) ?? lineIds.size;
      lineIds.set(`${file}:${line}`, id);
      const flow = findFlow(place, steps);
      const scene = sceneOf(mark, alert, place, fix, project, flow);
      const inPage = Boolean(probing.inPage || runtimeFor(languageOf(file)).unit?.isComponent?.(file));
      return { id, place, source: steps[0], probing, flow, scene, inPage, holdOutSeed: holdOut ? seed : undefined };
    };
    return {
      alert,
      target: targetAt(sink, alert.flow),
      siblings: siblings
        .filter((place) => languageOf(place.file) === languageOf(sink.file))
        .slice(0, MAX_SIBLINGS)
        .map((place) => targetAt(place, [])),
    };
  });

  const watched = trials.flatMap(({ target, siblings }) => (target ? [target, ...siblings] : []));
  const instrumenter = new Instrumenter(fix);
  const edits: [string, string][] = [];
  for (const file of new Set(watched.flatMap(({ flow }) => flow.files.slice(0, MAX_INSTRUMENTED))))
    edits.push(...(await instrumenter.edits("base", file, watched)));
  const headEdits = await instrumenter.editsOfHead(watched);
  const deployment = await deploymentOf(
    fix,
    project,
    watched.map(({ flow }) => flow),
    recipe.env,
  );
  const folder = join(scratch, "recording");
  await mkdir(folder, { recursive: true });
  const recordingFile = join(folder, "events");
  const languages = new Set<Language | undefined>(watched.map(({ place }) => languageOf(place.file)));
  const recording: Recording = {
    edits: new Map(edits),
    env: (current) =>
      Object.assign(
        { FIXTRIAL_RECORDING: "1", FIXTRIAL_EVENTS: recordingFile },
        ...[...languages].map((language) =>
          runtimeFor(language).sensorEnvironment({ ...current, FIXTRIAL_RECORDING: "1" }),
        ),
      ),
    readable: [packagePath("dist/sensors")],
    writable: [folder],
  };
  return {
    fix,
    seed,
    mark,
    project,
    recipe,
    intended,
    deployment,
    trials,
    instrumenter,
    headEdits,
    recording,
    recordingFile,
  };
}
