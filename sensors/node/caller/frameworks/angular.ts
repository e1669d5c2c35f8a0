import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unsensed } from "../../report.ts";
import { nameOfStandIn } from "../../values.ts";
import { installed, type Library } from "../resolve.ts";
import { standIn } from "../stand-ins.ts";

interface Injector {
  get(token: unknown, otherwise?: unknown): unknown;
}

interface Shown {
  setInput(name: string, value: unknown): void;
  changeDetectorRef: { detectChanges(): void };
  destroy(): void;
}

type Metadata = { template?: string; templateUrl?: string; imports?: unknown[]; providers?: unknown[] };

let application: Promise<{ injector: Injector }> | undefined;

/** Angular's core as a file imports it, with which each component stands alone and holds its template. */
export function angularFor(file: string): unknown {
  installed("@angular/compiler");
  const core = installed<Library>("@angular/core");
  // The compiler that runs in a page learns what a constructor takes from this member.
  Object(Reflect).metadata ??= (key: string, types: unknown[]) => (target: object, member?: string) => {
    if (key === "design:paramtypes" && !member) Object(target).ctorParameters = () => types.map((type) => ({ type }));
  };
  const real = (items: unknown[] = []): unknown[] => items.filter((item) => nameOfStandIn(item) === undefined);
  const Component = ({ template, templateUrl = "", imports, providers }: Metadata): unknown =>
    core.Component?.({
      standalone: true,
      template: template ?? unsensed(() => readFileSync(join(dirname(file), templateUrl), "utf8")),
      imports: [installed<Library>("@angular/common").CommonModule, ...real(imports)],
      providers: real(providers),
      schemas: [core.NO_ERRORS_SCHEMA],
    });
  return { ...core, Component };
}

export function isAngularComponent(value: object): boolean {
  return Object.hasOwn(value, "ɵcmp");
}

export async function showAngular(component: object, properties: unknown, holder: Element): Promise<() => void> {
  const core = installed<Library>("@angular/core");
  const withoutZones = core.provideZonelessChangeDetection?.() ?? { provide: core.NgZone, useClass: core.ɵNoopNgZone };
  application ??= installed<Library>("@angular/platform-browser").createApplication?.({ providers: [withoutZones] });
  const { injector } = (await application) as { injector: Injector };
  const get = (token: unknown, otherwise: unknown): unknown => {
    const name = nameOfStandIn(token);
    return name === undefined ? orStandIn(injector, token, otherwise) : standIn(name);
  };
  const options = { environmentInjector: injector, elementInjector: { get }, hostElement: holder };
  const shown = core.createComponent?.(component, options) as unknown as Shown;
  for (const name of Object.keys(Object(component).ɵcmp.inputs)) shown.setInput(name, Object(properties)[name]);
  shown.changeDetectorRef.detectChanges();
  return () => shown.destroy();
}

/** A service that cannot be made here, for want of one that it needs, gets a stand-in. */
function orStandIn(injector: Injector, token: unknown, otherwise: unknown): unknown {
  try {
    return injector.get(token, otherwise);
  } catch {
    return standIn(String(Object(token).name));
  }
}
