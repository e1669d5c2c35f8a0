import { isTestFile } from "../../model/language.ts";
import { isDocument, isLockfile } from "../file-kinds.ts";
import { secretsIn } from "../secrets.ts";
import type { Rule, Sighting } from "./rule.ts";

export const secretAdded: Rule = {
  id: "secret-added",
  rationale:
    "A credential in a commit is exposed to everyone who can read the repository. A token in an issuer's format rejects; a value that only looks like a password needs review. Tests may hold made-up passwords and keys.",
  remedy: "Revoke the credential, and read it from the environment or a secret store.",
  consequence: "rejects",
  rejectsAs: "scope_violation",
  check({ files }) {
    const onBase = files.map(({ base }) => base?.text ?? "");
    return files
      .filter(({ path }) => !isLockfile(path))
      .flatMap(({ added }) => added)
      .flatMap((line): Sighting[] => {
        const secret = secretsIn(line.text).find(({ value }) => !onBase.some((text) => text.includes(value)));
        if (!secret) return [];
        const sighting = { ...line, message: `The fix adds what looks like ${secret.kind}.` };
        if (isTestFile(line.file)) {
          return secret.isCertain
            ? [{ ...sighting, only: secret.kind === "a private key" ? "noted" : "needs_review" }]
            : [];
        }
        if (secret.isCertain) return [sighting];
        return isDocument(line.file) ? [] : [{ ...sighting, only: "needs_review" }];
      });
  },
};
