import { CookieJar } from "../../http/cookies.ts";
import type { Request } from "../../model/action.ts";
import { Reply } from "../../model/trace.ts";
import { elementsOf } from "../effects/html.ts";
import type { Client, Scene } from "../probing.ts";
import { DESTRUCTIVE, pageAt, pathsIn } from "./pages.ts";
import { distinct, textOf } from "./text.ts";

// What a visitor finds on the site's own pages, on the way to sending a request.

interface Form {
  method: string;
  hidden: Record<string, string>;
}

export interface Visit {
  pages: Reply[];
  cookies: Record<string, string>;
  /** The first form that leads to the request's route. */
  form: Form | undefined;
}

export function attributesOf({ attrs }: ReturnType<typeof elementsOf>[number]): Record<string, string | undefined> {
  return Object.fromEntries(attrs.map(({ name, value }) => [name, value]));
}

/** Opens the route itself, the start page and the paths that the code names, until one has a form for the request. */
export async function visitBefore(request: Request, { send }: Client, scene: Scene): Promise<Visit> {
  const route = `/${request.path.map(textOf).join("/")}`;
  const named = pathsIn(scene).filter((path) => !path.includes(":") && !DESTRUCTIVE.test(path));
  const [jar, pages] = [new CookieJar(), [] as Reply[]];
  let form: Form | undefined;
  for (const path of distinct([route, "/", ...named])) {
    const cookies = { ...request.cookies, ...Object.fromEntries(jar) };
    const [page] = (await send({ ...request, ...pageAt(path.split("/").filter(Boolean)), cookies })).replies;
    if (!page) continue;
    jar.take(page);
    pages.push(page);
    form = formFor(route, page, path);
    if (form) break;
  }
  return { pages, cookies: Object.fromEntries(jar), form };
}

function formFor(route: string, { text }: Reply, path: string): Form | undefined {
  for (const html of text.match(/<form\b.*?<\/form>/gis) ?? []) {
    const [form = {}, ...inputs] = elementsOf(html)
      .filter(({ tagName }) => /^(form|input)$/.test(tagName))
      .map(attributesOf);
    if ((form.action || path).split("?")[0] !== route) continue;
    const hidden = inputs.flatMap(({ type, name, value = "" }) => (type === "hidden" && name ? [[name, value]] : []));
    return { method: form.method?.toUpperCase() ?? "GET", hidden: Object.fromEntries(hidden) };
  }
  return undefined;
}
