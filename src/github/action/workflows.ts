import { existsSync } from "node:fs";
import { join } from "node:path";
import { openRepository } from "../../git/repository.ts";
import { repositoryName } from "../../ledger/repository-name.ts";
import { InputError } from "../../model/errors.ts";
import { packageVersion } from "../../process/installation.ts";
import { writeWhole } from "../../record/store.ts";
import { isHosted, isRepositoryName, type Server } from "../api/server.ts";
import { ARTIFACT } from "./artifact.ts";

export interface WorkflowOptions {
  repo?: string;
  /** Where the Action is, as `OWNER/NAME@REF`. */
  action?: string;
  /** Block on `needs_review` too. */
  strict?: boolean;
}

const ACTION = /^[\w-]+\/[\w./-]+@[\w./-]+$/;

/** Writes the two workflows, or neither. Gives their paths, and the Action that they use. */
export async function writeWorkflows(
  server: Server,
  options: WorkflowOptions,
): Promise<{ files: string[]; action: string }> {
  const repository = await openRepository(options.repo ?? ".");
  if (repository.bare) throw new InputError(`${repository.root} has no working tree. Run fixtrial init in a clone.`);
  const action = options.action ?? ownCopy(await repositoryName(repository));
  if (!ACTION.test(action)) throw new InputError("--action names where the Action is. Write it as OWNER/fixtrial@REF.");

  const strict = options.strict ?? false;
  // GitHub Enterprise Server has only the older artifact service.
  const upload = isHosted(new URL(server.web).host) ? "v7" : "v3.2.2";
  const folder = join(repository.root, ".github", "workflows");
  const workflows = new Map([
    [join(folder, "fixtrial.yml"), verifyWorkflow(action, strict, upload)],
    [join(folder, "fixtrial-publish.yml"), publishWorkflow(action, strict)],
  ]);
  const files = [...workflows.keys()];
  const existing = files.find(existsSync);
  if (existing) throw new InputError(`${existing} exists already. Edit it, or move it away first.`);
  for (const [file, text] of workflows) await writeWhole(file, text);
  return { files, action };
}

/** The Action gets a write token, so the default is a name that only the repository's own owner can take. */
function ownCopy(name: string): string {
  if (!isRepositoryName(name))
    throw new InputError(
      "The clone has no origin on GitHub. Name where the Action is with --action OWNER/fixtrial@REF.",
    );
  return `${name.split("/")[0]}/fixtrial@v${packageVersion()}`;
}

function verifyWorkflow(action: string, strict: boolean, upload: string): string {
  return `# Runs the pull request's code, so this workflow must get no write permission and no secret.
name: Fixtrial

on:
  pull_request:
    # An edit can change which alerts the description claims.
    types: [opened, reopened, synchronize, edited]

permissions: {}

concurrency:
  group: fixtrial-\${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  trial:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
      pull-requests: read
      security-events: read
    steps:
      - uses: actions/checkout@v7
        with:
          # Only base is checked out. The fix stays in git's object store until it is in the sandbox.
          ref: \${{ github.event.pull_request.base.sha }}
          fetch-depth: 0
          persist-credentials: false
      # Set up your project's language versions here.
      - uses: ${action}
        id: fixtrial
        with:
          step: verify
          strict: ${strict}
      - uses: actions/upload-artifact@${upload}
        if: \${{ !cancelled() && steps.fixtrial.outputs.folder }}
        with:
          name: ${ARTIFACT}
          path: \${{ steps.fixtrial.outputs.folder }}
`;
}

function publishWorkflow(action: string, strict: boolean): string {
  return `# May write, so this workflow must never check out or run the pull request's code.
name: Fixtrial publish

on:
  workflow_run:
    workflows: [Fixtrial]
    types: [completed]

permissions: {}

concurrency:
  group: fixtrial-publish-\${{ github.event.workflow_run.head_sha }}

jobs:
  publish:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: read
      checks: write
      pull-requests: write
    steps:
      - uses: ${action}
        with:
          step: publish
          strict: ${strict}
`;
}
