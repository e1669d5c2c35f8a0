import { join, posix } from "node:path";
import validRange from "semver/ranges/valid.js";
import { succeeded } from "../../../model/checks.ts";
import type { Snapshot } from "../../../model/fix.ts";
import { WORKSPACE_ROOT } from "../../../sandbox/workspace.ts";
import { cached } from "../../../ecosystems/cache.ts";
import type { Imports, Project, Provision } from "../../../ecosystems/ecosystem.ts";
import { fetchInto } from "../../../ecosystems/fetching.ts";
import { inRepository, textOf, upwardFrom, writeWithin } from "../../../ecosystems/files.ts";
import { workspaceWith } from "../../../ecosystems/provision.ts";
import { concealReceipts } from "../../../ecosystems/receipts.ts";
import { lockedPart } from "./locked-part.ts";
import { settingsFor } from "./settings.ts";
import { managerOf } from "./managers.ts";
import { manifestOf } from "../../../ecosystems/package-json.ts";
import { installRootOf, membersOf } from "./packages.ts";
import { reusableLayers } from "./reuse.ts";
import { lockedPackages, wantedBy } from "./wanted.ts";

const INSTALL =
  "timeout 60 npm install --ignore-scripts --no-audit --no-fund --no-save --legacy-peer-deps --omit=optional --prefix=.";

/** The checkout's packages if they fit, or else these alone, at their locked versions where npm has locked them. */
export async function installOnly(
  project: Project,
  snapshot: Snapshot,
  node: Provision,
  imports: Imports,
): Promise<Provision> {
  const { fix, directory } = project;
  const root = await installRootOf(fix.base, directory);
  const { lockfile } = await managerOf(fix.base, root);
  const wanted = await wantedBy(snapshot, await membersOf(snapshot, root), lockfile);
  const layers = await reusableLayers(project, wanted, lockfile);
  if (layers) return { layers };

  const manifests = await Promise.all(upwardFrom(directory).map((folder) => manifestOf(snapshot, folder)));
  const locked = lockedPackages(wanted);
  const rangeOf = (name: string): string | undefined =>
    upwardFrom(directory)
      .map((folder) => locked?.get(inRepository(folder, "node_modules", name))?.version)
      .find(Boolean) ??
    manifests
      .map(
        (each) =>
          ({ ...each.peerDependencies, ...each.devDependencies, ...each.optionalDependencies, ...each.dependencies })[
            name
          ],
      )
      .find(Boolean) ??
    (imports.wellKnown.includes(name) ? "*" : undefined);
  // Anything but a range would name an address, from which a package is built with the network on.
  let specifiers = imports.names.toSorted().flatMap((name) => {
    const range = rangeOf(name)?.replace(/^(latest|catalog:.*)$/, "*");
    return range && validRange(range) && /^(@[\w.-]+\/)?\w[\w.-]*$/.test(name) ? [`${name}@${range}`] : [];
  });

  const [settings, npmrc] = await Promise.all([settingsFor(project, root), textOf(fix.base, root, ".npmrc")]);
  const fromRoot = new Map([...(locked ?? [])].map(([path, entry]) => [posix.relative(`/${root}`, `/${path}`), entry]));
  while (specifiers.length > 0) {
    const label = `npm install ${specifiers.join(" ")}`;
    const dependencies = Object.fromEntries(specifiers.map((specifier) => specifier.split(/(?<!^)@(.*)/s).slice(0, 2)));
    const packages = lockedPart(fromRoot, Object.keys(dependencies));
    const command = { argv: INSTALL.split(" "), directory: "", env: { GIT_ALLOW_PROTOCOL: "none" }, label };
    const { folder, step } = await cached(project.cacheDir, {
      name: "node-some",
      key: [specifiers, packages, npmrc],
      label,
      async fill(entry) {
        await writeWithin(entry, ".npmrc", npmrc);
        await writeWithin(entry, "package.json", JSON.stringify({ dependencies }));
        const lock = { lockfileVersion: 3, packages: { "": { dependencies }, ...packages } };
        if (packages) await writeWithin(entry, "package-lock.json", JSON.stringify(lock));
        const fetched = await fetchInto(project, workspaceWith(entry, node), command, settings);
        await concealReceipts([join(entry, "node_modules")]);
        return fetched;
      },
    });
    const target = join(WORKSPACE_ROOT, directory, "node_modules");
    if (succeeded(step)) return { layers: [{ source: join(folder, "node_modules"), target }] };
    const others = specifiers.filter((specifier) => !step.detail.includes(specifier));
    specifiers = others.length < specifiers.length ? others : [];
  }
  return {};
}
