import { clearAllMocks, fn, isMockFunction, resetAllMocks, restoreAllMocks, spyOn } from "@vitest/spy";
import { moduleKey, replacements, requireFrom } from "../modules.ts";
import { moduleStandIn } from "../stand-ins.ts";

type Factory = (original: () => unknown) => unknown;

/** The modules that the test file has replaced. */
export const mocked = new Set<string>();

/** Jest's `jest` and Vitest's `vi`, for one test file. What they do to timers and to the runner is left undone. */
export function mocking(file: string): object {
  const actual = (specifier: string): unknown => requireFrom(file, specifier);
  const mock = (specifier: string, factory?: Factory): void => {
    const key = moduleKey(specifier, file);
    let made: unknown;
    const make = (): unknown => {
      const exports = factory?.(() => actual(specifier)) ?? moduleStandIn(specifier);
      return Object.hasOwn(exports as object, "default") ? { __esModule: true, ...(exports as object) } : exports;
    };
    mocked.add(key);
    replacements.set(key, () => (made ??= make()));
  };
  const members = {
    fn,
    spyOn,
    isMockFunction,
    clearAllMocks,
    resetAllMocks,
    restoreAllMocks,
    mock,
    doMock: mock,
    requireActual: actual,
    importActual: actual,
    mocked: (value: unknown): unknown => value,
    hoisted: (make: () => unknown): unknown => make(),
  };
  return new Proxy(members, { get: (own, name): unknown => Reflect.get(own, name) ?? ((): void => {}) });
}

export function unmock(): void {
  for (const key of mocked) replacements.delete(key);
  mocked.clear();
  restoreAllMocks();
}
