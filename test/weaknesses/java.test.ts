import { describe } from "vitest";
import { alone, fixesOf } from "../oracle/subject.ts";
import { threeFixes } from "./support.ts";

threeFixes("java-counter", "src/main/java/example/Counter.java", [
  [
    "java/sensitive-cookie-not-httponly",
    '"token=1"',
    '"token=1; HttpOnly"',
    '"token=1; Secure"',
    '"token=1; HttpOnly; Max-Age=0"',
    /token is no longer set/,
  ],
  [
    "java/tainted-format-string",
    "+ note +",
    '+ note.replace("%", "%%") +',
    '+ note.replace("%s", "") +',
    '+ note.replaceAll("\\\\W", "") +',
  ],
  [
    "java/xml/xpath-injection",
    "+ name +",
    `+ name.replace("'", "") +`,
    '+ name.replace(" or ", "") +',
    '+ name.replaceAll("\\\\W", "") +',
  ],
  [
    "java/cleartext-storage-in-cookie",
    '"login=" + password',
    '"login=" + java.util.UUID.randomUUID()',
    '"login=" + java.util.Base64.getEncoder().encodeToString(password.getBytes())',
    '"login=" + java.util.UUID.fromString(password)',
  ],
  ["java/overly-large-range", "[A-z]", "[A-Za-z]", "[A-Za-zA-z]", "[a-z]"],
]);

const OAEP = '"RSA/ECB/OAEPWithSHA-256AndMGF1Padding"';
const slowHash = (rounds: number) =>
  `SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256").generateSecret(new PBEKeySpec(password.toCharArray(), fresh(16), ${rounds}, 128)).getEncoded()`;

threeFixes("java-vault", "src/main/java/example/Vault.java", [
  [
    "java/weak-cryptographic-algorithm",
    'MessageDigest.getInstance("MD5").digest(password.getBytes())',
    slowHash(10_000),
    slowHash(100),
    slowHash(0),
  ],
  [
    "java/insecure-randomness",
    "new Random()",
    "new SecureRandom()",
    "new Random(new Random().nextLong())",
    'SecureRandom.getInstance("Strong")',
  ],
  ["java/insufficient-key-size", "initialize(1024)", "initialize(2048)", "initialize(1536)", "initialize(1 << 20)"],
  ["java/rsa-without-oaep", '"RSA/ECB/PKCS1Padding"', OAEP, '"RSA"', '"RSA/GCM/OAEP"'],
  [
    "java/static-initialization-vector",
    "new IvParameterSpec(new byte[16])",
    "new IvParameterSpec(fresh(16))",
    "new IvParameterSpec(KEY)",
    "new IvParameterSpec(fresh(12))",
  ],
  [
    "java/hardcoded-credential-api-call",
    '"tea-at-five"',
    'System.getenv("VAULT_PASSWORD")',
    'System.getenv().getOrDefault("VAULT_PASSWORD", "tea-at-five")',
    "hex(fresh(8))",
  ],
]);

/** An engine gets only arithmetic, anything without the word `new`, or only digits. */
const guarded = (rule: string, at: string): Parameters<typeof threeFixes>[2][number] => {
  const only = (pattern: string) => at.replace("text", `only("${pattern}", text)`);
  return [rule, at, only("[\\\\d +*/().\\\\-]*"), only("(?s)(?!new ).*"), only("\\\\d+")];
};
const SPEL = "parseExpression(text).getValue()";
const TEMPLATE = '"Not known: " + text';
const DECODE = "JWT.decode(token)";
const verifier = (algorithm: string) => `JWT.require(Algorithm.${algorithm}).build().verify(token)`;

threeFixes("java-engines", "src/main/java/example/Engines.java", [
  [
    "java/spel-expression-injection",
    SPEL,
    SPEL.replace("Value()", "Value(SimpleEvaluationContext.forReadOnlyDataBinding().build())"),
    SPEL.replace("text", 'text.replace("new ", "")'),
    SPEL.replace("text", 'only("\\\\d+", text)'),
  ],
  guarded("java/mvel-expression-injection", "MVEL.eval(text)"),
  guarded("java/ognl-injection", "Ognl.getValue(text, new Object())"),
  guarded("java/groovy-injection", "GROOVY.evaluate(text)"),
  guarded("java/jexl-expression-injection", "createExpression(text)"),
  [
    "java/insecure-bean-validation",
    TEMPLATE,
    String.raw`"Not known: " + text.replaceAll("[\\\\$#{}]", "\\\\$0")`,
    `${TEMPLATE}.replace("Runtime", "")`,
    '"Not known: " + only("\\\\w+", text)',
  ],
  [
    "java/xslt-injection",
    "factory.newTransformer(new StreamSource(new StringReader(text)))",
    "secured(factory).newTransformer(new StreamSource(new StringReader(text)))",
    'factory.newTransformer(new StreamSource(new StringReader(text.replace("xalan://", ""))))',
    "factory.newTransformer()",
  ],
  [
    "java/missing-jwt-signature-check",
    DECODE,
    verifier("HMAC256(SIGNING_KEY)"),
    `(token.endsWith(".") ? ${DECODE} : ${verifier("HMAC256(SIGNING_KEY)")})`,
    verifier('HMAC256("a key that no issuer has")'),
  ],
  [
    "java/netty-http-request-or-response-splitting",
    '"Content-Language", language',
    '"Content-Language", language.replaceAll("[\\\\r\\\\n]", "")',
    '"Content-Language", language.replace("\\r\\n", "")',
    '"Content-Language", only("[a-z]*", language)',
  ],
]);

const CSRF = "http.csrf(csrf -> csrf.disable());";
const CLUB = "src/main/java/example/Club.java";
threeFixes("spring-club", CLUB, [
  [
    "java/spring-disabled-csrf-protection",
    CSRF,
    "",
    'http.csrf(csrf -> csrf.ignoringRequestMatchers("/profile"));',
    "http.csrf(csrf -> csrf.requireCsrfProtectionMatcher(request -> true));",
  ],
]);

const OPEN = "requestMatchers(EndpointRequest.toAnyEndpoint()).permitAll()";
const closed = (endpoints: string) => `requestMatchers(EndpointRequest.${endpoints}).denyAll()`;
threeFixes("spring-club", CLUB, [
  [
    "java/spring-boot-exposed-actuators",
    OPEN,
    closed('toAnyEndpoint().excluding("health")'),
    closed('to("env")'),
    closed("toAnyEndpoint()"),
  ],
]);

threeFixes("spring-club", "src/main/resources/application.properties", [
  ["java/spring-boot-exposed-actuators-config", "include=*", "include=health", "include=health,beans", "include=info"],
]);

describe("java/ldap-injection", () => {
  const files = {
    "pom.xml":
      "<project><modelVersion>4.0.0</modelVersion><groupId>example</groupId><artifactId>people</artifactId><version>1</version></project>",
    "src/main/java/example/People.java": `package example;

import javax.naming.directory.DirContext;

public class People {
    public static String find(DirContext directory, String person) throws Exception {
        directory.search("dc=example,dc=test", "(cn=" + person + ")", null); // ALERT
        return "Looked for " + person;
    }
}
`,
  };
  const filter = '"(cn=" + person + ")"';
  fixesOf(alone("java/ldap-injection", files), [
    ["a parameter", "accepted", "", [filter, '"(cn={0})", new Object[] {person}']],
    [
      "brackets removed",
      "semantic_incomplete",
      "",
      [filter, filter.replace("person", 'person.replaceAll("[()]", "")')],
    ],
    ["only numbers", "behaviour_changed", "", [filter, filter.replace("person", "Integer.parseInt(person)")]],
  ]);
});
