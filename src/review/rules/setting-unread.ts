import type { Snapshot } from "../../model/fix.ts";
import { isTestFile, languageOf } from "../../model/language.ts";
import { codeOf } from "../../syntax/tokens.ts";
import type { ChangedFile } from "../changed-files.ts";
import type { Rule, Sighting } from "./rule.ts";

const READ =
  /(?:\b(?:environ|env|settings|config|conf|cfg)(?:\.get\(|\[)|\b(?:[gG]etenv|LookupEnv|getProperty)\()\s*["']([\w.-]+)["']|(?:\bprocess\.env|\b(?:\w*[sS]ettings|\w*[cC]onfig|conf|cfg))\??\.(\w+)\b(?!\s*(?:\(|=[^=]))/g;

export const settingUnread: Rule = {
  id: "setting-unread",
  rationale:
    "A fix that forces the safe value stops reading the user's setting, and so breaks those who rely on it, such as users of a private certificate authority.",
  remedy: "Keep reading the setting and make its default safe, or remove it on purpose and say so.",
  consequence: "needs_review",
  async check({ fix, files }) {
    const code = files.filter(({ path }) => languageOf(path) && !isTestFile(path));
    const dropped = code.flatMap(({ base, removed }) =>
      removed.flatMap((line) => {
        if (!base || keysReadIn(line.text).length === 0) return [];
        const keys = keysReadIn(codeOf(base).split("\n")[line.line - 1] ?? "");
        return keys.filter((key) => !code.some((file) => stillUses(file, key))).map((key) => ({ ...line, key }));
      }),
    );
    const readElsewhere = await keysReadOn(
      fix.head,
      dropped.map(({ key }) => key),
    );
    return dropped
      .filter(({ key }) => !readElsewhere.has(key))
      .map(({ key, ...line }): Sighting => ({ ...line, message: `Nothing reads the setting ${key} any more.` }));
  },
};

function keysReadIn(code: string): string[] {
  return Array.from(code.matchAll(READ), ([, quoted, member]) => quoted ?? member ?? "");
}

/** An added line may read it in another way, such as by destructuring. */
function stillUses({ head, added }: ChangedFile, key: string): boolean {
  const lines = head ? codeOf(head).split("\n") : [];
  return added.some(({ line }) => lines[line - 1]?.includes(key));
}

async function keysReadOn(snapshot: Snapshot, keys: string[]): Promise<Set<string>> {
  const files = (await snapshot.grep(keys)).filter((file) => languageOf(file) && !isTestFile(file));
  const texts = await Promise.all(files.map((file) => snapshot.read(file)));
  return new Set(texts.flatMap((text) => keysReadIn(text ?? "")));
}
