import { dirname, join } from "node:path";
import type { Project } from "../../../ecosystems/ecosystem.ts";
import type { RegistrySettings } from "../../../ecosystems/fetching.ts";
import { textOf } from "../../../ecosystems/files.ts";
import { PNPM_WORKSPACE } from "./wanted.ts";

const PROJECT_SETTINGS = [".npmrc", ".yarnrc", ".yarnrc.yml", ".pnpmfile.cjs", "bunfig.toml", PNPM_WORKSPACE];
export const GLOBAL_SETTINGS = join(dirname(dirname(process.execPath)), "etc/npmrc");

export async function settingsFor(project: Project, root: string): Promise<RegistrySettings> {
  return {
    // Only these: under `npm run` or `npx` the environment also describes the caller's own package.
    variables:
      /^(npm_config_(.*registry|.*proxy|ca.*|strict.ssl|(user|global)config|\/\/.*|_auth.*)|YARN_(NPM_.*|REGISTRY|HTTPS?_.*))$/i,
    files: [".npmrc", ".yarnrc", ".yarnrc.yml", ".config/pnpm/rc", "/etc/npmrc", GLOBAL_SETTINGS],
    projectTexts: await Promise.all(PROJECT_SETTINGS.map((name) => textOf(project.fix.base, root, name))),
  };
}
