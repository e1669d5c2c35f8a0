import { posix } from "node:path";
import { isProductCode } from "../code-changes.ts";
import { packageJsonOf } from "../manifests.ts";
import type { Rule, Sighting } from "./rule.ts";

/** A bundler copies what is imported into its output, so it need not be installed where that runs. */
const BUNDLER =
  /^(vite|webpack|rollup|esbuild|parcel|tsup|tsdown|next|nuxt|astro|react-scripts|@vercel\/ncc|@angular\/cli)$/;
const TOOLING = /(^|\/)(scripts?|tools?|bench\w*|examples?)\/|\.config\.|(^|\/)(gulp|grunt)file/i;

export const devDependency: Rule = {
  id: "dev-dependency",
  rationale:
    "Tests run with every dependency, and a deployment without `devDependencies`. Code that imports one of those passes its tests and then does not start.",
  remedy: "Move the package to `dependencies`.",
  consequence: "needs_review",
  check({ files }) {
    const sightings: Sighting[] = [];
    for (const { base, head, path } of files) {
      const [before, after] = [packageJsonOf(base), packageJsonOf(head)];
      if (!before || !after) continue;
      const shipped = { ...after.dependencies, ...after.optionalDependencies };
      if (Object.keys({ ...shipped, ...after.devDependencies }).some((name) => BUNDLER.test(name))) continue;
      const added = Object.keys(after.devDependencies).filter(
        (name) => !(name in shipped) && !(name in before.devDependencies),
      );
      const folder = posix.dirname(path);
      const lines = files
        .filter(
          (file) =>
            isProductCode(file) && !TOOLING.test(file.path) && (folder === "." || file.path.startsWith(`${folder}/`)),
        )
        .flatMap((file) => file.added);
      for (const name of added) {
        const line = lines.find(({ text }) => imports(text, name));
        if (line)
          sightings.push({ ...line, message: `This imports ${name}, which the fix adds only to devDependencies.` });
      }
    }
    return sightings;
  },
};

function imports(line: string, name: string): boolean {
  const specifier = /(?:\bfrom|\bimport\(?|\brequire\()\s*["']([^"']+)/.exec(line)?.[1];
  return !/^\s*(im|ex)port type\b/.test(line) && `${specifier}/`.startsWith(`${name}/`);
}
