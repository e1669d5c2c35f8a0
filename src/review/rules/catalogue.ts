import { forbiddenPath } from "./forbidden-path.ts";
import type { Rule } from "./rule.ts";

export const RULES: readonly Rule[] = [forbiddenPath];
