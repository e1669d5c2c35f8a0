import { WEAKNESSES } from "./catalogue.ts";
import type { RowKey } from "./rule-table.ts";

/** CodeQL's names for its rules, which is all that an autofix's commit says of its alert. */
const TITLES: Partial<Record<RowKey, string>> = {
  "path-traversal": "Uncontrolled data used in path expression | Partial path traversal vulnerability",
  "path-traversal:archive": `Arbitrary file access during archive extraction | Arbitrary file write during tarfile extraction
    | Arbitrary file write extracting an archive containing symbolic links`,
  "command-injection": `Uncontrolled command line | Indirect uncontrolled command line | Second order command injection
    | Command built from user-controlled sources | Shell command built from environment values | Command injection
    | Unsafe shell command constructed from library input | Building a command line with string concatenation`,
  "sql-injection": `Database query built from user-controlled sources | SQL query built from user-controlled sources
    | Query built from user-controlled sources | Query built by concatenation with a possibly-untrusted string`,
  "dom-xss": "Client-side cross-site scripting | DOM text reinterpreted as HTML | Unsafe jQuery plugin",
  xss: `Reflected cross-site scripting | Reflected server-side cross-site scripting | Stored cross-site scripting
    | Exception text reinterpreted as HTML | Unsafe HTML constructed from library input
    | Incomplete HTML attribute sanitization | Jinja2 templating with autoescape=False`,
  "xss:url-scheme": "Incomplete URL scheme check",
  "request-forgery": `Server-side request forgery | Full server-side request forgery | Partial server-side request forgery
    | Client-side request forgery | Uncontrolled data used in network request`,
  "open-redirect": `Server-side URL redirect | Client-side URL redirect | URL redirection from remote source
    | Open URL redirect | Bad redirect check`,
  "prototype-pollution": `Prototype-polluting assignment | Prototype-polluting function | Prototype-polluting merge call
    | Remote property injection`,
  redos: "Inefficient regular expression | Polynomial regular expression used on uncontrolled data",
  "redos:injected-pattern": "Regular expression injection",
  "template-injection": "Server Side Template Injection | Server-side template injection",
  "code-injection": "Improper code sanitization | Unsafe code constructed from library input",
  "unsafe-deserialization": "Deserialization of user-controlled data",
  xxe: "XML external entity expansion | Resolving XML external entity in user-controlled data",
  "xxe:expansion": "XML internal entity expansion",
  "incomplete-url-check": `Incomplete URL substring sanitization | Incomplete regular expression for hostnames
    | Missing regular expression anchor | Incorrect suffix check`,
  "incomplete-sanitization": "Incomplete string escaping or encoding | Replacement of a substring with itself",
  "incomplete-sanitization:removal": "Incomplete multi-character sanitization",
  "incomplete-sanitization:tag-filter": "Bad HTML filtering regexp",
  "incomplete-sanitization:double-escaping": "Double escaping or unescaping",
  "exception-exposure": `Information exposure through a stack trace | Information exposure through an exception
    | Information exposure through an error message`,
  "clear-text-logging":
    "Clear-text logging of sensitive information | Insertion of sensitive information into log files",
  "clear-text-storage": "Clear-text storage of sensitive information | Clear text storage of sensitive information",
  "log-injection": "Log entries created from user input",
  "certificate-validation": `Disabling certificate validation | Disabled TLS certificate check
    | Request without certificate validation`,
  "unbounded-loop": "Loop bound injection | Resource exhaustion | Loop with unreachable exit condition",
  "weak-hash": `Use of a broken or weak cryptographic algorithm | Use of a broken or risky cryptographic algorithm
    | Use of a broken or weak cryptographic hashing algorithm on sensitive data`,
  "weak-hash:password": "Use of password hash with insufficient computational effort",
  "weak-randomness": "Insecure randomness | Use of insufficient randomness as the key of a cryptographic algorithm",
  "integer-overflow": "Incorrect conversion between integer types | Size computation for allocation may overflow",
  "cookie-attributes:secure": "Clear text transmission of sensitive cookie | Failure to use secure cookies",
  "cookie-attributes:http-only": "Sensitive server cookie exposed to the client",
  cors: "Permissive CORS configuration",
  "cors:credentials": "CORS misconfiguration for credentials transfer",
  "security-headers": "Insecure configuration of Helmet security middleware",
  "debug-mode": "Flask app is run in debug mode",
  "open-address": "Binding a socket to all network interfaces",
  "tls-version": "Use of insecure SSL/TLS version",
  "key-size": "Use of a weak cryptographic key | Use of weak cryptographic key",
  "header-injection": "HTTP Response Splitting",
  "header-injection:cookie": "Construction of a cookie using user-supplied input",
  "format-string": "Use of externally-controlled format string",
  "xpath-injection": "XPath query built from user-controlled sources",
  "ldap-injection": "LDAP query built from user-controlled sources",
  "dynamic-dispatch": "Unvalidated dynamic method call | Unsafe dynamic method access",
  "wide-range": "Overly permissive regular expression range",
  "unbounded-allocation": "Slice memory allocation with excessive size value",
  csrf: "Missing CSRF middleware | CSRF protection weakened or disabled | Disabled Spring CSRF protection",
  "unverified-jwt": "JWT missing secret or public key verification | Missing JWT signature check",
  "secret-in-url": "Sensitive data read from GET request",
  "ssh-host-key":
    "Accepting unknown SSH host keys when using Paramiko | Use of insecure HostKeyCallback implementation",
  "biased-randomness": "Creating biased random numbers from a cryptographically secure source",
  "pattern-escape": "Useless regular-expression character escape | Suspicious characters in a regular expression",
  "workflow-permissions": "Workflow does not contain permissions",
  "workflow-injection": "Expression injection in Actions | Cache Poisoning via low-privileged code injection",
  "untrusted-checkout": "Checkout of untrusted code",
  authorization: "Missing function level access control | Insecure Direct Object Reference",
};

/** The row of a title: CodeQL's or Fixtrial's own, with words after it or cut short as in a long subject. */
export function classifyTitle(title: string): RowKey | undefined {
  const written = title.toLowerCase();
  const known = [...Object.entries(TITLES), ...WEAKNESSES.map(({ id, title }) => [id, title] as const)];
  const fitting = known.filter(([, names]) =>
    names
      .split("|")
      .map((name) => name.trim().toLowerCase())
      .some((name) => written.startsWith(name) || (written.endsWith("…") && name.startsWith(written.slice(0, -1)))),
  );
  const keys = new Set(fitting.map(([key]) => key as RowKey));
  return keys.size === 1 ? [...keys][0] : undefined;
}
