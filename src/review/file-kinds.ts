// What a file is for, judged by its path.
import { isNamedAs } from "../model/language.ts";

export function isDocument(file: string): boolean {
  return (
    /\.(mdx?|markdown|rst|adoc)$|(^|\/)(docs?|\.changeset|changelog\.d|newsfragments)\/.*\.(txt|html|png|svg)$/i.test(
      file,
    ) ||
    /(^|\/)(openapi|swagger)\.(ya?ml|json)$/.test(file) ||
    /(^|\/)(readme|change(s|log)|history|news|licen[sc]e|notice|authors|security)(\.txt)?$/i.test(file)
  );
}

/** Copies of other code, which nobody edits by hand. */
export function isGenerated(file: string): boolean {
  return (
    /(^|\/)(node_modules|vendor|third_party|\.?venv|site-packages|lcov-report)\/|lcov\.info$|\.map$/.test(file) ||
    isNamedAs("generatedName", file)
  );
}

export function isLockfile(file: string): boolean {
  return /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|[\w.-]+\.lock(file|b)?)$/.test(file);
}

export function isManifest(file: string): boolean {
  return /(^|\/)(package\.json|pnpm-workspace\.yaml|requirements[\w./-]*\.(txt|in)|pyproject\.toml|Pipfile|setup\.(py|cfg)|go\.mod|pom\.xml|build\.gradle(\.kts)?)$/.test(
    file,
  );
}

export function isTemplate(file: string): boolean {
  return /\.(html?|ejs|hbs|pug|njk|j2|jinja2?|mustache|tmpl|vue|svelte|jsp)$/.test(file);
}
