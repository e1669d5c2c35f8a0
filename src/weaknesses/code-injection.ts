import { call, type Weakness } from "./weakness.ts";

export const codeInjection: Weakness = {
  id: "code-injection",
  title: "Code injection",
  cwes: [94, 95, 96],
  rules:
    /code-?injection|code-construction|code-sanitization|eval-with-expression|^no-(implied-)?eval$|^no-new-func$|^B(102|307)$|\bS5334\b/i,
  alertTitles: /code injection|code constructed|code sanitization/i,
  sinks: {
    javascript: [
      call(/^eval$|(^|\.)(runIn(New|This)?Context|compileFunction)$|^vm\.Script$/),
      call(/^(Async)?Function$/, 0, 1, 2, 3),
    ],
    python: [call(/^(eval|exec|compile)$/)],
    java: [call(/\.(eval|parseExpression)$/)],
  },
  subtle: false,
  repairRate: null,
};
