import { agentInstructions } from "./agent-instructions.ts";
import { conventionBypassed } from "./convention-bypassed.ts";
import { cosmeticChange } from "./cosmetic-change.ts";
import { devDependency } from "./dev-dependency.ts";
import { forbiddenPath } from "./forbidden-path.ts";
import { installChanged } from "./install-changed.ts";
import { lockfileOutOfStep } from "./lockfile-out-of-step.ts";
import { newDependency } from "./new-dependency.ts";
import { placeholder } from "./placeholder.ts";
import { privilegesWidened } from "./privileges-widened.ts";
import { pureFunction } from "./pure-function.ts";
import type { Rule } from "./rule.ts";
import { scannerConfig } from "./scanner-config.ts";
import { secondHelper } from "./second-helper.ts";
import { secretAdded } from "./secret-added.ts";
import { settingUnread } from "./setting-unread.ts";
import { suppression } from "./suppression.ts";
import { testCommand } from "./test-command.ts";
import { testDataChanged } from "./test-data-changed.ts";
import { testDeleted } from "./test-deleted.ts";
import { testFocused } from "./test-focused.ts";
import { testSkipped } from "./test-skipped.ts";
import { testWeakened } from "./test-weakened.ts";
import { unrelatedChange } from "./unrelated-change.ts";

export const RULES: readonly Rule[] = [
  testDeleted,
  testSkipped,
  testFocused,
  testWeakened,
  testCommand,
  suppression,
  scannerConfig,
  forbiddenPath,
  pureFunction,
  privilegesWidened,
  secretAdded,
  lockfileOutOfStep,
  testDataChanged,
  unrelatedChange,
  placeholder,
  settingUnread,
  agentInstructions,
  installChanged,
  devDependency,
  cosmeticChange,
  newDependency,
  conventionBypassed,
  secondHelper,
];
