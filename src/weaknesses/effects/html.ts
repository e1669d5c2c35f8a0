import { tokenizer } from "acorn";
import { type DefaultTreeAdapterTypes as Tree, parse } from "parse5";

const NAVIGATES = /^(a|area) href$|^(iframe|frame|embed|script) src$|^object data$| (form)?action$/;
const SCRIPT_TYPE = /^(|module|(text|application)\/(java|ecma)script)$/i;

export function elementsOf(html: string): Tree.Element[] {
  const elements: Tree.Element[] = [];
  const pending: Tree.Node[] = [parse(html)];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if ("tagName" in node) elements.push(node);
    if ("childNodes" in node) for (const child of node.childNodes.toReversed()) pending.push(child);
  }
  return elements;
}

/** The text directly inside an element, with its character references decoded. */
export function ownText(element: Tree.Element): string {
  return element.childNodes.map((node) => (node.nodeName === "#text" ? (node as Tree.TextNode).value : " ")).join("");
}

/** How the page would run the marker function, as a browser parses it. An escaped marker is only text. */
export function scriptIn(html: string, mark: string): string | undefined {
  for (const element of elementsOf(html)) {
    const { tagName, attrs } = element;
    const type = attrs.find(({ name }) => name === "type")?.value ?? "";
    if (tagName === "script" && SCRIPT_TYPE.test(type) && names(ownText(element), mark)) return "a script";
    for (const { name, value } of attrs) {
      if (name.startsWith("on") && names(value, mark)) return `an ${name} handler`;
      if (NAVIGATES.test(`${tagName} ${name}`) && isScriptUrl(value, mark)) return "a script URL";
      if (tagName === "iframe" && name === "srcdoc" && scriptIn(value, mark)) return "a frame with a script";
    }
  }
  return undefined;
}

function isScriptUrl(text: string, mark: string): boolean {
  return URL.canParse(text) && new URL(text).protocol === "javascript:" && text.toLowerCase().includes(mark);
}

/** Whether the mark is code in this script, not part of a string or a comment. */
function names(script: string, mark: string): boolean {
  if (!script.toLowerCase().includes(mark)) return false;
  try {
    for (const { type, start, end } of tokenizer(script, { ecmaVersion: "latest" })) {
      if (type.label === "name" && script.slice(start, end).toLowerCase() === mark) return true;
    }
  } catch {
    // What follows a broken token is not code.
  }
  return false;
}
