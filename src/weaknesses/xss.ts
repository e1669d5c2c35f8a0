import type { Trace, Reply } from "../model/trace.ts";
import { classify } from "./classify.ts";
import { MARKUP_ATTACK, markupProbes, scriptUrls } from "./grammar/markup.ts";
import { textsLike } from "./grammar/ordinary.ts";
import { stringsIn } from "./grammar/text.ts";
import { type Aim, type Effect, probesOf, type Scene } from "./probing.ts";
import type { Weakness } from "./weakness.ts";

export const xss: Weakness = {
  id: "xss",
  title: "Cross-site scripting",
  dangerousPart(values, { callee, arguments: [, ...options], written }) {
    const isNotHtml = /text\/(plain|css|csv)|\bjson\b|["']text["']/.test(
      callee + options.map((node) => node.text()).join(),
    );
    return isNotHtml ? [] : values.filter((value) => !/^([{[]|JSON\.stringify|json\.dumps)/.test(written(value)));
  },
  subtle: true,
  repairRate: 0.17,
  probing: {
    senses: [],
    readsFileNames: true,
    samples: (scene) => [
      ...(isAboutUrls(scene) ? [] : ["sample"]),
      "https://example.test/page",
      "[text](sample)",
      '<a href="sample">text</a>',
    ],
    special: /[<>"'&]/,
    hostile: MARKUP_ATTACK,
    looksUp: true,
    ordinary: (aim, seen) => textsLike(seen, aim.sample === "sample"),
    throughBrowser: true,
    probes: (aim) => probesOf(isAboutUrls(aim) ? scriptUrls(aim) : [...markupProbes(aim), ...scriptUrls(aim)]),
    effect,
  },
};

function isAboutUrls({ alert }: Scene): boolean {
  return classify(alert) === "xss:url-scheme";
}

/** A browser renders neither the body of a redirect nor a download. */
function isRendered({ status, headers, text }: Reply): boolean {
  if (headers.location && status >= 300 && status < 400) return false;
  if (/^attachment/i.test(headers["content-disposition"] ?? "")) return false;
  const type = headers["content-type"];
  return type ? /^(text\/html|application\/xhtml|image\/svg)/i.test(type) : /^\s*</.test(text);
}

function forbidsInlineScripts(reply: Reply): boolean {
  const policy = reply.headers["content-security-policy"] ?? "";
  const sources = /script-src [^;]*/.exec(policy)?.[0] ?? /default-src [^;]*/.exec(policy)?.[0];
  return sources !== undefined && !sources.includes("'unsafe-inline'");
}

/** A library's caller puts what it returns into a page: as markup, or as a link's address. */
function pagesOf(reply: Reply, aim: Aim): string[] {
  if (aim.via !== "call") return aim.via === "run" || isRendered(reply) ? [reply.text] : [];
  const returned = stringsIn(reply.value);
  if (isAboutUrls(aim) && !stringsIn(aim.ordinary.replies[0]?.value).some((text) => /<\w/.test(text)))
    return returned.map((url) => `<a href="${url.replaceAll('"', "%22")}">`);
  // Of several returned strings, those without markup of their own are data, not HTML.
  const marked = stringsIn(aim.marked.replies[0]?.value);
  return returned.length === 1 ? returned : returned.filter((_, index) => /<\w/.test(marked[index] ?? ""));
}

async function effect(trace: Trace, aim: Aim): Promise<Effect | undefined> {
  const { scriptIn } = await import("./effects/html.ts");
  for (const reply of trace.replies) {
    const pages = pagesOf(reply, aim).filter((page) => page.toLowerCase().includes(aim.mark));
    const gained = pages.map((page) => scriptIn(page, aim.mark)).find(Boolean);
    if (!gained) continue;
    const onlyPolicy = forbidsInlineScripts(reply) && !aim.ordinary.replies.some(forbidsInlineScripts);
    const detail = `The page gained ${gained} from the input${onlyPolicy ? ", which only the new content security policy stops" : ""}.`;
    return { word: "script", detail, doubtful: onlyPolicy };
  }
  return undefined;
}
