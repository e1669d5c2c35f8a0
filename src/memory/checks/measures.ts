// The protections that facts ask for by their common names, with what each leaves in a project that has it.
import type { Product } from "./product.ts";
import { routesIn } from "./routes.ts";

export interface Measure {
  name: string;
  prose: RegExp;
  /** In its code, settings or dependencies. */
  trace: RegExp;
  /** Whether the project has anything that the measure could protect. */
  isNeededBy(product: Product, rule: string): boolean | Promise<boolean>;
}

export const securityHeaders: Measure = {
  name: "security headers",
  prose: /\bsecur(e|ity) headers|\bCSP\b/i,
  trace:
    /helmet|talisman|SecurityMiddleware|secur\w*[-_ ]?headers|starter-security|x-frame-options|x-content-type|content-security|strict-transport/i,
  isNeededBy: isService,
};

/** Each route may have these or not. */
export const ROUTE_MEASURES: readonly Measure[] = [
  {
    name: "authentication",
    prose: /\bauthenticat(ion|ed?)\b|\b(verify|check|require)s? (\w+ ){0,2}(session|auth|login)\b/i,
    trace: /auth(?!ors?\b)|session|log.?in\b|sign.?in\b|jwt|bearer|passw|secret|signature|api.?key|current.?user/i,
    isNeededBy: hasRoutes,
  },
  {
    name: "CSRF protection",
    prose: /\bcsrf\b/i,
    // These frameworks check a request's origin unasked.
    trace: /[cx]srf|starter-security|"(next|astro|react-router|@remix-run\/\w+|@sveltejs\/kit)"/i,
    isNeededBy: hasRoutes,
  },
  {
    name: "rate limiting",
    prose: /\brate.?limit/i,
    trace: /rate.?limit|throttl|limiter|limit_req|slowapi|\b429\b/i,
    isNeededBy: hasRoutes,
  },
];

export const MEASURES: readonly Measure[] = [
  ...ROUTE_MEASURES,
  securityHeaders,
  {
    name: "row-level security",
    prose: /row.level security|\bRLS\b/i,
    trace: /row level security|create policy|rls\(|pgPolicy/i,
    isNeededBy: hasTables,
  },
];

/** It applies only sometimes, is still to come, or is left to something outside the repository. */
export const HEDGES =
  /\b(if|when|where|consider|optional|planned|future|todo|roadmap|production|handle[sd]|built-in|gateway|proxy|cdn|cloudflare|dashboard)\b/i;

function isService(product: Product): boolean {
  return product.files.some((file) => /(^|\/)(routes\/|app\/(.*\/)?page\.)/.test(file)) || hasRoutes(product, "");
}

/** A rule for "login endpoints" is not broken where there is none. */
function hasRoutes({ sources }: Product, rule: string): boolean {
  const kind =
    /\b(?!(?:all|every|each|api|the|on|for|to|public)\b)(\w{1,4})\w* (?:routes?|endpoints?)\b/i.exec(rule)?.[1] ?? "";
  return sources
    .flatMap(routesIn)
    .some(({ source, path }) => (source.file + path).toLowerCase().includes(kind.toLowerCase()));
}

/** Without its migrations, a database may have been set up by hand. */
async function hasTables(product: Product): Promise<boolean> {
  return (await product.texts()).read.some(({ file, text }) => file.endsWith(".sql") && /create table/i.test(text));
}
