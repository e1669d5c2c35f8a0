export interface Secret {
  kind: string;
  value: string;
  /** True when its format belongs to one issuer; false when only its name and randomness suggest a secret. */
  isCertain: boolean;
}

const FORMATS: Record<string, RegExp> = {
  "a private key": /-----BEGIN (?:[A-Z]+ )?PRIVATE KEY-----(?:$|\\n[\w+/=\\]{20,})/g,
  "a GitHub token": /\b(?:gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{60,})/g,
  "a GitLab token": /\bglpat-[\w-]{20,}/g,
  "an AWS access key": /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  "a Google API key": /\bAIza[\w-]{35}/g,
  "a Slack token": /\bxox[abpr]-[\w-]{20,}/g,
  "a Stripe key": /\b[sr]k_live_\w{20,}/g,
  "an npm token": /\bnpm_[A-Za-z0-9]{36}\b/g,
  "a PyPI token": /\bpypi-AgE[\w-]{50,}/g,
  "a model provider's key": /\bsk-(?:ant|proj)-[\w-]{30,}/g,
};
const NAMED =
  /(?:secret|passw(?:or)?d|token|(?:api|access|private|signing|hmac|encryption)[_-]?key)\w*["']?\s*(?::=|[:=]|=.*(?:\|\||\?\?|\bor))\s*["']([^\s"']{8,})["']|^\w*(?:SECRET|PASSWORD|TOKEN|KEY)\w*=([^\s"'$]{8,})$|\w:\/\/[^\s:/@]+:([^\s@/${]{6,})@/gi;
const MADE_UP = /example|dummy|placeholder|x{6}|0{8}/i;
const MAX_LINE = 4000;

export function secretsIn(line: string): Secret[] {
  const text = line.slice(0, MAX_LINE);
  const issued = Object.entries(FORMATS).flatMap(([kind, format]) =>
    (text.match(format) ?? []).map((value) => ({ kind, value, isCertain: true })),
  );
  const named = Array.from(text.matchAll(NAMED), (match) => match[1] ?? match[2] ?? match[3] ?? "")
    .filter(
      (value) =>
        /\d/.test(value) && /[a-z]/i.test(value) && !/[[\]\\{}()]|^(https?:|\.?\/)|0123456789|abcdefghij/i.test(value),
    )
    .map((value) => ({ kind: "a credential", value, isCertain: false }));
  return [...issued, ...named].filter(({ value }) => !MADE_UP.test(value));
}

export function maskSecrets(text: string): string {
  return secretsIn(text).reduce((masked, { value }) => masked.replaceAll(value, `${value.slice(0, 4)}****`), text);
}
