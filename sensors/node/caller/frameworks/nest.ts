import { hook } from "../../hook.ts";
import { nameOfStandIn } from "../../values.ts";
import { installed } from "../resolve.ts";
import { standIn } from "../stand-ins.ts";

type Classes = Record<string, { new (settings: object): object; prototype: object }>;

let isAdapted = false;

/** Lets the project's own start-up run where some of its modules and providers are stand-ins. */
export function adaptNest(): void {
  if (isAdapted) return;
  isAdapted = true;
  const part = (path: string, name: string): Classes[string] =>
    installed<Classes>(`@nestjs/core/${path}`)[name] as never;
  const provided = (token: unknown): unknown => standIn(nameOfStandIn(token) ?? String(Object(token).name ?? token));
  const InstanceWrapper = part("injector/instance-wrapper", "InstanceWrapper");

  hook(part("scanner", "DependenciesScanner").prototype, "reflectMetadata", (proceed, args) =>
    (proceed(args) as unknown[]).filter((item) => nameOfStandIn(item) === undefined),
  );
  hook(part("injector/injector", "Injector").prototype, "lookupComponentInParentModules", (proceed, args) => {
    const [{ name }, host] = args as [{ name: unknown }, unknown];
    const missing = (): object => new InstanceWrapper({ name, host, instance: provided(name), isResolved: true });
    return (proceed(args) as Promise<unknown>).catch(missing);
  });
  hook(part("nest-application-context", "NestApplicationContext").prototype, "get", (proceed, args) => {
    try {
      return proceed(args);
    } catch {
      return provided(args[0]);
    }
  });
  // Nest ends the process in this way when it cannot start.
  process.abort = () => process.exit(1);
}
