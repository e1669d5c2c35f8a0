import { readFileSync } from "node:fs";
import { unsensed } from "../../report.ts";
import { ifInstalled, installed, type Library, settings } from "../resolve.ts";
import { answerTo, standIn } from "../stand-ins.ts";

interface Compiler {
  parse(source: string): {
    descriptor: { template?: { content: string; loc: { start: { line: number } } }; scriptSetup?: object };
  };
  compileScript(descriptor: unknown, options: object): { content: string };
}

interface App {
  config: { globalProperties: Record<string, unknown>; errorHandler(error: unknown): void; compilerOptions: object };
  mount(holder: Element): void;
  unmount(): void;
}

const SCRIPT_OF_COMPONENT = /(?<=\.vue)\.script\.ts$/;
const BINDING = /((?:v-html|:href|:src)=")([^"]*)"/g;
/** Other components are not there, so each is an element that shows its children. */
const COMPILER_OPTIONS = { isCustomElement: (): boolean => true };

/**
 * A component's instrumented script, joined to its template again. The script has a function for each line of the
 * template that binds a value, which the value now passes through.
 */
export function withTemplate(file: string, script: string): string {
  const isWanted = settings.showsComponents && SCRIPT_OF_COMPONENT.test(file) && ifInstalled<Library>("vue")?.createApp;
  if (!isWanted) return script;
  const compiler = installed<Compiler>("vue/compiler-sfc");
  const { template, scriptSetup } = compiler.parse(
    unsensed(() => readFileSync(file.replace(SCRIPT_OF_COMPONENT, ""), "utf8")),
  ).descriptor;
  const markup = (template?.content ?? "")
    .replace(BINDING, (_, start: string, value: string, at: number, whole: string) => {
      const line = Number(template?.loc.start.line) + whole.slice(0, at).split("\n").length - 1;
      return `${start}$bound(${line}, ${value})"`;
    })
    .replace(/(?<=<[^<>]*\s)(v-slot|#)[\w:.-]*(="[^"]*")?/g, 'v-if="true"');
  const { descriptor } = compiler.parse(`<script ${scriptSetup ? "setup" : ""} lang="ts">${script}</script>`);
  const own = scriptSetup ?? script.includes("export default");
  const options = { id: file, genDefaultAs: "component__", inlineTemplate: false };
  const code = own ? compiler.compileScript(descriptor, options).content : `${script}\nconst component__ = {};`;
  // The compiler hides a script's names from templates that it has not compiled itself.
  const open = code.replace(/^Object\.defineProperty\(__returned__, '__isScriptSetup'.*$/m, "");
  return `${open}\nexport default Object.assign(component__, { template: ${JSON.stringify(markup)}, __file: "shown" });`;
}

export function isVueComponent(value: object): boolean {
  return Object.hasOwn(value, "__file") && Object.hasOwn(value, "template");
}

export function showVue(component: object, properties: unknown, holder: Element): () => void {
  const declared = Object(component).props ?? [];
  const names: string[] = Array.isArray(declared) ? declared : Object.keys(declared);
  const given = Object.fromEntries(names.map((name) => [name, Object(properties)[name]]));
  const app = installed<Library>("vue").createApp?.(component, given) as unknown as App;
  const failures: unknown[] = [];
  app.config.errorHandler = (error) => void failures.push(error);
  Object.assign(app.config.compilerOptions, COMPILER_OPTIONS);
  Object.assign(app.config.globalProperties, {
    $bound: (line: number, value: unknown): unknown => Object(globalThis)[`__bound${line}`]?.(value) ?? value,
    $route: answerTo("page.route"),
    ...Object.fromEntries(["$router", "$store", "$t"].map((name) => [name, standIn(name)])),
  });
  app.mount(holder);
  if (failures.length > 0) throw failures[0];
  return () => app.unmount();
}
