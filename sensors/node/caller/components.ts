import { isAngularComponent, showAngular } from "./frameworks/angular.ts";
import { showReact } from "./frameworks/react.ts";
import { isVueComponent, showVue } from "./frameworks/vue.ts";

let shown: { holder: Element; remove?: () => void } | undefined;

/** Whether a value is a component with a template, which reads the properties that it declares. */
export function hasTemplate(value: object): boolean {
  return isVueComponent(value) || isAngularComponent(value);
}

export function isComponentRoot(target: EventTarget): boolean {
  return target === shown?.holder;
}

export function removeComponent(): void {
  shown?.remove?.();
  shown = undefined;
}

/** Shows a component with the project's own copy of its framework, which decides what is escaped. */
export async function render(component: object, properties: unknown, document: Document): Promise<void> {
  const holder = document.body.appendChild(document.createElement("div"));
  const show = isVueComponent(component) ? showVue : isAngularComponent(component) ? showAngular : showReact;
  shown = { holder };
  shown.remove = await show(component, properties, holder);
}
