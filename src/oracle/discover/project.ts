import { firstOfEach } from "../../model/groups.ts";
import { codeBlocks, codeSpans } from "./documented.ts";
import type { Texts } from "./texts.ts";
import { posix as path } from "node:path";
import type { Value } from "../../model/action.ts";
import type { Snapshot } from "../../model/fix.ts";
import { isTestFile, languageOf } from "../../model/language.ts";
import { distinct, stringsIn } from "../../weaknesses/grammar/text.ts";
import { documentedRequests } from "./documented-requests.ts";

/** What the oracle reads of the package that holds an alert, all from base. */
export interface Project {
  /** Every file of the repository. */
  files: string[];
  sources: Texts;
  tests: Texts;
  docs: Texts;
  data: Texts;
  /** The text files that the alerts' code names, by their own names, wherever the repository keeps them. */
  named: Texts;
  /** The text files that the docs name, other than code, manuals and settings. */
  samples: Texts;
  /** The origins in its documented requests, its settings and its data. */
  addresses: string[];
}

const MANIFEST =
  /(^|\/)(package\.json|pyproject\.toml|setup\.py|requirements\.txt|go\.mod|pom\.xml|build\.gradle(\.kts)?)$/;
const GENERATED = /(^|\/)(node_modules|vendor|third_party|coverage|\.[^/]+)\/|\.min\.js$|\.d\.[cm]?ts$/;
const DOC = /\.(md|mdx|markdown|rst|adoc|http)$|(^|\/)readme[^/]*$/i;
const NOT_A_MANUAL =
  /(^|\/)(change(log|s)|history|news|licen[cs]e|contributing|code_of_conduct|security|agents|claude)[^/]*$/i;
const DATA = /\.(json|jsonl|ndjson|ya?ml|csv|tsv|txt|sql|xml)$|(^|\/)\.env[\w.]*$/;
const TEXT = /\.(html?|json|ya?ml|toml|ini|cfg|conf|txt|csv|xml|md|tmpl|j2|ejs)$/;
const TOOLING =
  /(^|\/)(package(-lock)?\.json|[jt]sconfig[\w.]*\.json|pnpm-[\w.]+|requirements[\w-]*\.txt|pom\.xml|fixtrial\.yml|[\w.-]*compose[\w.-]*|\.(?!env)[^/]*)$/;

const MOST = { sources: 400, tests: 60, docs: 30, data: 80, addresses: 150 };
const MAX_CHARACTERS = { code: 1_500_000, data: 300_000, named: 30_000 };

export async function readProject(snapshot: Snapshot, anchors: string[]): Promise<Project> {
  const files = await snapshot.files();
  const packages = files.filter((file) => MANIFEST.test(file)).map((file) => file.replace(/[^/]*$/, ""));
  const homes = anchors.map(
    (anchor) => packages.filter((home) => anchor.startsWith(home)).sort((a, b) => b.length - a.length)[0] ?? "",
  );
  const languages = new Set(anchors.map(languageOf));
  // In a large package, the files nearest to the alert are the ones that get read.
  const own = files
    .filter((file) => anchors.includes(file) || (homes.some((home) => file.startsWith(home)) && !GENERATED.test(file)))
    .map((file) => ({
      file,
      distance: Math.min(...anchors.map((anchor) => path.relative(`/${anchor}`, `/${file}`).split("/").length)),
    }))
    .sort((a, b) => a.distance - b.distance)
    .map(({ file }) => file);
  const readmesAbove = files.filter(
    (file) => /(^|\/)readme[^/]*$/i.test(file) && homes.some((home) => home.startsWith(file.replace(/[^/]*$/, ""))),
  );
  const code = own.filter((file) => languageOf(file) && languages.has(languageOf(file)));

  const read = async (wanted: string[], most: number, longest: number): Promise<Texts> => {
    const texts = await Promise.all(
      wanted.slice(0, most).map(async (file) => [file, (await snapshot.read(file)) ?? ""] as const),
    );
    return new Map(
      texts.filter(([, text]) => text.length <= longest).map(([file, text]) => [file, text.replace(/^\uFEFF/, "")]),
    );
  };
  const [sources, tests, docs, data] = await Promise.all([
    read(
      [...new Set([...anchors, ...code.filter((file) => !isTestFile(file))])],
      MOST.sources + anchors.length,
      MAX_CHARACTERS.code,
    ),
    read(code.filter(isTestFile), MOST.tests, MAX_CHARACTERS.data),
    read(
      [...new Set([...own, ...readmesAbove])].filter((file) => DOC.test(file) && !NOT_A_MANUAL.test(file)),
      MOST.docs,
      MAX_CHARACTERS.data,
    ),
    read(
      own.filter((file) => DATA.test(file) && !TOOLING.test(file) && !isTestFile(file)),
      MOST.data,
      MAX_CHARACTERS.data,
    ),
  ]);
  const named: Texts = new Map();
  // A template names the one that it extends.
  for (let texts = anchors.map((anchor) => sources.get(anchor) ?? ""); texts.length > 0 && named.size < MOST.data; ) {
    const mentioned = new Set(texts.flatMap((text) => text.match(/[\w.-]+\.\w+(?=["'`])/g) ?? []));
    const wanted = own.filter(
      (file) => TEXT.test(file) && mentioned.has(path.basename(file)) && !named.has(path.basename(file)),
    );
    const found = await read(
      firstOfEach(wanted, (file) => path.basename(file)),
      MOST.data,
      MAX_CHARACTERS.named,
    );
    for (const [file, text] of found) named.set(path.basename(file), text);
    texts = [...found.values()];
  }
  // Pictures are linked, and files to work with are written as code.
  const written = [...[...docs.values()].flatMap(codeSpans), ...codeBlocks(docs)];
  const inDocs = new Set(written.flatMap((text) => text.match(/[\w-][\w.-]*\.\w+/g) ?? []));
  const shown = own.filter(
    (file) =>
      inDocs.has(path.basename(file)) && !languageOf(file) && ![DOC, TOOLING, MANIFEST].some((kind) => kind.test(file)),
  );
  const samples = new Map(
    [...(await read(shown, MOST.data, MAX_CHARACTERS.data))].filter(([, text]) => /^[^\0]+$/.test(text)),
  );
  return { files, sources, tests, docs, data, named, samples, addresses: addressesIn(sources, docs, data) };
}

function addressesIn(sources: Texts, docs: Texts, data: Texts): string[] {
  const inText = (text: string): string[] => text.match(/\bhttps?:\/\/[\w.:-]+/g) ?? [];
  const sent = documentedRequests(docs).flatMap((request) => stringsIn(request as Value));
  const settings = [...sources.values()].flatMap((text) => text.match(/\b(env|environ|[gG]etenv)\b.{0,200}/g) ?? []);
  return distinct([...sent, ...settings, ...data.values()].flatMap(inText)).slice(0, MOST.addresses);
}
