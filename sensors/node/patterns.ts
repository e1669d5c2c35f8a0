import { mayReport, report } from "./report.ts";

const mark = process.env.FIXTRIAL_MARK ?? "\0";

/** Reports each regular expression that is built from the input. */
export function watchPatterns(): void {
  const see = ([source]: unknown[]): void => {
    if (typeof source === "string" && source.includes(mark) && mayReport("pattern"))
      report({ type: "pattern", source });
  };
  globalThis.RegExp = new Proxy(RegExp, {
    apply: (make, self, args) => (see(args), Reflect.apply(make, self, args)),
    construct: (make, args, made) => (see(args), Reflect.construct(make, args, made)),
  });
}
