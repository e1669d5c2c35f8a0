import type { Language } from "../../model/language.ts";
import { go } from "./go.ts";
import { java } from "./java.ts";
import { node } from "./node.ts";
import { python } from "./python.ts";
import type { Runtime } from "./runtime.ts";
import { sensorless } from "./sensorless.ts";

const RUNTIMES: Record<Language, Runtime> = { javascript: node, python, java, go };

export function runtimeFor(language: Language | null | undefined): Runtime {
  return language ? RUNTIMES[language] : sensorless;
}
