import type { Language } from "../model/language.ts";
import type { LanguageProbes, Probing } from "../weaknesses/probing.ts";
import type { Weakness } from "../weaknesses/weakness.ts";
import { probes as go } from "./go/probes.ts";
import { probes as java } from "./java/probes.ts";
import { probes as javascript } from "./javascript/probes.ts";
import { probes as python } from "./python/probes.ts";

const PROBES: Record<Language, LanguageProbes> = { javascript, python, java, go };
/** A language without a runtime of its own may use any engine's syntax. */
const OF_ANY: LanguageProbes = {
  // An alert about actuators may be in a file of settings.
  weaknesses: ["exposed-actuators"],
  products: (left, right) => Object.values(PROBES).flatMap((probes) => probes.products(left, right)),
};

export function probesIn(language: Language | undefined): LanguageProbes {
  return language ? PROBES[language] : OF_ANY;
}

export function probingFor(weakness: Weakness | undefined, language: Language | undefined): Probing | undefined {
  const isListed = probesIn(language).weaknesses.includes(weakness?.id ?? "");
  return !weakness?.probing?.isPerLanguage || isListed ? weakness?.probing : undefined;
}
