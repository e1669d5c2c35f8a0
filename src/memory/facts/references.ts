// What a passage writes as code, and so expects its reader to find in the repository.
import { FILE_NAME, withoutWarnings } from "./names.ts";

export interface Reference {
  /** A name is a function, class, setting or package. Other code, such as a command or a value, is not looked up. */
  kind: "path" | "name" | "other";
  text: string;
}

const WRITTEN =
  /\[[^\]]*\]\(([^)\s]*)\)|`([^`]+)`|(?<![\w./:@-])([\w.-]+(?:\/[\w.-]+)+\.\w+|[\w-]+\.(?:ya?ml|md|py|ts)\b|[\w.]+\(\)|[A-Za-z]\w*_\w+|[a-z]{2,}[A-Z]\w+)/g;

export function isPath(text: string): boolean {
  const isFolder = /^[\w.@-]+\/[\w.@/()[\]-]*$|^\/[\w.@/-]+\/$/.test(text) && !/^@[\w-]+\/[\w-]+$/.test(text);
  return /^[\w.@/()[\]-]+$/.test(text) && (isFolder || FILE_NAME.test(text) || /^\.\w[\w.]*$/.test(text));
}

/** Without those that it warns against, which should be missing. */
export function referencesIn(text: string): Reference[] {
  return [...withoutWarnings(text).matchAll(WRITTEN)].flatMap(([, link, quoted, bare]): Reference[] => {
    if (link !== undefined) return /^(\w+:|#|$)/.test(link) ? [] : [{ kind: "path", text: link.replace(/#.*/, "") }];
    const code = (quoted ?? bare ?? "").trim().replace(/:\d+(-\d+)?$/, "");
    // "TypeScript/Node.js" is no path.
    if (bare && /^[A-Z].*\/[A-Z]/.test(bare)) return [];
    const [, file = "", member = ""] = /^(.+)(?:#|::)(\w+)(?:\(\))?$/.exec(code) ?? [];
    if (isPath(file))
      return [
        { kind: "path", text: file },
        { kind: "name", text: member },
      ];
    if (isPath(code)) return [{ kind: "path", text: code }];
    const name = /^(?:--|@(?!.*\/))?([@A-Za-z_$][\w$./-]*)(\([^()]*\))?$/.exec(code)?.[1];
    return [name ? { kind: "name", text: name } : { kind: "other", text: code }];
  });
}

/** The words with a capital, but for one that has it only because it starts a sentence. */
export function titlesIn(text: string): string[] {
  const prose = proseOf(withoutWarnings(text)).replace(/^\W*[A-Z][a-z]*(?![\w-])/, "");
  return [...new Set(prose.match(/(?<![\w-])[A-Z]\w*[a-z]\w*(?:-[A-Z]\w+)*/g))];
}

/** The words around the references. */
export function proseOf(text: string): string {
  return text.replace(WRITTEN, " ");
}
