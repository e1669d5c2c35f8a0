import { subscribe } from "node:diagnostics_channel";
import http from "node:http";
import { before } from "./hook.ts";
import { report } from "./report.ts";

const SHARED = [Object, Function, Array, String, Number, Boolean, RegExp, Date, Error, Map, Set, Promise];

/** Looks before each reply leaves, and removes what it finds so that the next probe starts clean. */
export function watchPrototypes(): void {
  const keysNow = (): string[][] => SHARED.map(({ prototype }) => Object.keys(prototype));
  let known = keysNow();
  const look = (): void => {
    for (const [index, { name, prototype }] of SHARED.entries()) {
      for (const key of Object.keys(prototype).filter((key) => !known[index]?.includes(key))) {
        const descriptor = Object.getOwnPropertyDescriptor(prototype, key);
        // A package that adds a method or a getter as it loads is not input at work.
        if (descriptor?.get || typeof descriptor?.value === "function") continue;
        Reflect.deleteProperty(prototype, key);
        report({ type: "prototype", owner: `${name}.prototype`, key });
      }
    }
  };
  subscribe("http.server.request.start", () => (known = keysNow()));
  before(http.ServerResponse.prototype, "writeHead", look);
  process.once("exit", look);
}
