// Most licences ask that their text travel with every copy, and a bundle is one.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The notices of every package that esbuild's results took code from. */
export function licenceNotices(results) {
  const files = results.flatMap(({ metafile }) =>
    Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs)),
  );
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const notices = [...new Set([...folders].map(noticeOf))].sort((a, b) => a.localeCompare(b, "en"));
  return ["The files of this folder hold code from the packages below.", ...notices].join(`\n\n${"=".repeat(80)}\n`);
}

function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), "utf8").trim();
  const { name, version, license = "see below", author } = JSON.parse(read("package.json"));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice|copying|third.party)[\w-]*(\.(md|txt))?$/i.test(file))
    .map(read);
  // Some packages have their licence only as the last section of the README.
  const inReadme = readdirSync(folder)
    .filter((file) => /^readme/i.test(file))
    .flatMap((file) => /^#+ *licen[cs]e[^]*/im.exec(read(file)) ?? []);
  const byline = author ? `, by ${author.name ?? author}` : "";
  return [`${name} ${version} (${license})${byline}`, ...(texts.length > 0 ? texts : inReadme)].join("\n\n");
}
