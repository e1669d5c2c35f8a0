import type { Project, Provision } from "../../../ecosystems/ecosystem.ts";
import { parsed, textOf, upwardFrom } from "../../../ecosystems/files.ts";
import { programPath } from "../../../ecosystems/package-scripts.ts";
import { combine } from "../../../ecosystems/provision.ts";
import { toolchainOf } from "../../../ecosystems/toolchains.ts";
import { provide, type Tool } from "../../../ecosystems/versions.ts";

export const NODE: Tool = {
  name: "Node",
  packages: ["nodejs"],
  // As in Node's own builds. The bundlers of that time use hashes that OpenSSL 3 refuses.
  beside: { 16: "openssl=1.1.1" },
  unwatched: [
    ["12", "2019-04"],
    ["14", "2020-04"],
  ],
  releases: [
    ["16", "2021-04"],
    ["18", "2022-04"],
    ["20", "2023-04"],
    ["22", "2024-04"],
    ["24", "2025-05"],
    ["26", "2026-05"],
  ],
  versionFiles: [".nvmrc", ".node-version"],
  spelling: "node|node_?js",
  hint: "Node is not installed",
};

export async function toolchain(project: Project): Promise<Provision | string> {
  const { fix, directory } = project;
  const machine = { ...toolchainOf(process.execPath), version: process.versions.node };
  const manifests = await Promise.all(upwardFrom(directory).map((folder) => textOf(fix.base, folder, "package.json")));
  const range = manifests.map((text) => parsed<{ engines?: { node?: unknown } }>(text)?.engines?.node).find(Boolean);
  // A module that runs alone is loaded by Fixtrial's own Node.
  const node = project.isAlone
    ? machine
    : await provide(project, NODE, machine, typeof range === "string" ? range : undefined);
  const env = { PATH: programPath(directory), npm_config_update_notifier: "false" };
  return typeof node === "string" ? node : combine(node, { env });
}

export function isMachines({ version }: Provision): boolean {
  return version === process.versions.node;
}
