import { expect, test } from "vitest";
import { subject } from "../oracle/subject.ts";
import { threeFixes } from "./support.ts";

const CONTEXT = "ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT); made.minimum_version = ssl.TLSVersion";
const COOKIE = 'reply.set_cookie("token", "1", samesite="None")';
const SETTING = 'request.json["setting"]';
const ORIGIN = 'request.headers.get("Origin", "")';

threeFixes("flask-counter", "app.py", [
  [
    "py/samesite-none-cookie",
    COOKIE,
    COOKIE.replace("None", "Lax"),
    COOKIE.replace(")", ", secure=True)"),
    "pass",
    /token is no longer set/,
  ],
  [
    "py/cookie-injection",
    SETTING,
    `{"dark-mode": "dark-mode"}.get(str(${SETTING})) or abort(400)`,
    `re.sub(r"[^\\w-]", "", ${SETTING})`,
    `{"theme": "theme"}.get(str(${SETTING})) or abort(400)`,
  ],
  ["permissive-cors", ORIGIN, "SHOP", `${ORIGIN} if ${ORIGIN}.startswith(SHOP) else ""`, '""', /No origin/],
  ["py/weak-crypto-key", "ec.SECP192R1()", "ec.SECP256R1()", "ec.SECT163K1()", "ec.SECP2048R1()"],
  [
    "py/bind-socket-all-network-interfaces",
    'listener.bind(("0.0.0.0", 0))',
    'listener.bind(("127.0.0.1", 0))',
    'listener.bind(("", 0))',
    "pass",
    /no longer binds/,
  ],
  [
    "py/insecure-temporary-file",
    "tempfile.mktemp()",
    "tempfile.NamedTemporaryFile(delete=False).name",
    "tempfile.NamedTemporaryFile().name",
    "tempfile.mkdtemp()",
  ],
  [
    "py/insecure-protocol",
    "ssl.SSLContext(ssl.PROTOCOL_TLSv1)",
    `${CONTEXT}.TLSv1_2`,
    `${CONTEXT}.TLSv1_1`,
    `${CONTEXT}.TLSv1_3`,
    /refuses TLSv1_2/,
  ],
  [
    "py/xpath-injection",
    `"//person[@name='" + name + "']/text()"`,
    '"//person[@name=$name]/text()", name=str(name)',
    `"//person[@name='" + name.replace(" or ", "") + "']/text()"`,
    `"//person[@name='" + re.sub(r"\\W", "", name) + "']/text()"`,
  ],
  [
    "py/ldap-injection",
    "+ person +",
    "+ ldap3.utils.conv.escape_filter_chars(person) +",
    '+ re.sub(r"[()]", "", person) +',
    "+ (person if person.isalnum() else abort(400)) +",
  ],
  [
    "py/clear-text-storage-sensitive-data",
    "password.decode()",
    'hashlib.pbkdf2_hmac("sha256", password, b"salt", 10).hex()',
    "password.hex()",
    "abort(403)",
  ],
  ["py/overly-large-range", "[A-z]", "[A-Za-z]", "[A-Za-zA-z]", "[a-z]"],
  [
    "py/flask-debug",
    "app.run(debug=True)",
    "app.run()",
    "app.debug = True; app.run()",
    "pass",
    /no longer starts a server/,
  ],
]);

const UNVERIFIED = 'jwt.decode(token, options={"verify_signature": False})';
const POLICY = "client.set_missing_host_key_policy(paramiko.AutoAddPolicy())";
const GETTER = "reduce(getattr, steps, MEMBER)";
const unless = (condition: string) => `abort(400) if ${condition} else ${GETTER}`;

threeFixes("flask-office", "app.py", [
  [
    "unverified-jwt-decode",
    UNVERIFIED,
    'jwt.decode(token, SIGNING_KEY, algorithms=["HS256"])',
    UNVERIFIED.replace("token", 'token, SIGNING_KEY, ["HS256"]'),
    'jwt.decode(token, SIGNING_KEY, algorithms=["RS256"])',
  ],
  [
    "B105",
    '"tea-at-five"',
    'os.environ["VAULT_PASSWORD"]',
    'os.environ.get("VAULT_PASSWORD", "tea-at-five")',
    "os.urandom(16).hex()",
  ],
  [
    "py/paramiko-missing-host-key-validation",
    POLICY,
    POLICY.replace("AutoAdd", "Reject"),
    POLICY.replace("AutoAdd", "Warning"),
    "client._system_host_keys.clear()",
  ],
  [
    "py/weak-cryptographic-algorithm",
    "algorithms.AES(os.urandom(16)), modes.ECB()",
    "algorithms.AES(os.urandom(16)), modes.GCM(os.urandom(12))",
    "algorithms.TripleDES(os.urandom(24)), modes.CBC(os.urandom(8))",
    "algorithms.AES(os.urandom(16)), modes.CBC(os.urandom(12))",
  ],
  [
    "unsafe-dynamic-method",
    GETTER,
    unless('any(step.startswith("_") for step in steps)'),
    unless('steps[0].startswith("_")'),
    unless('len(steps) > 1 or steps[0].startswith("_")'),
  ],
]);

threeFixes("flask-club", "app.py", [
  [
    "py/csrf-protection-disabled",
    "WTF_CSRF_ENABLED=False",
    "WTF_CSRF_ENABLED=True",
    'WTF_CSRF_ENABLED=True, WTF_CSRF_METHODS=["PUT", "DELETE"]',
    'WTF_CSRF_ENABLED=True, WTF_CSRF_FIELD_NAME="ticket"',
  ],
]);

const HEADER = '"Content-Language", language';
threeFixes("python-server", "server.py", [
  [
    "py/http-response-splitting",
    HEADER,
    `${HEADER}.replace("\\r", "").replace("\\n", "")`,
    `${HEADER}.replace("\\r\\n", "")`,
    `${HEADER} if language.isalpha() else int(language)`,
  ],
]);

const SERVICE = `from flask import Flask

app = Flask(__name__)


@app.get("/")
def home():
    return "Hello"


if __name__ == "__main__":
    app.run(host="0.0.0.0", debug=True)  # ALERT
`;

test("the debugger of a service that is started is seen through its reloader", async () => {
  const trial = subject("py/flask-debug", { "requirements.txt": "flask==3.1.0\n", "app.py": SERVICE });
  const { result, oracle } = await trial(["debug=True", "debug=False"]);
  expect([result, oracle?.harness]).toEqual(["accepted", "service"]);
});

test("a port that moves to loopback is left to a person where a container runs the program", async () => {
  const files = { "requirements.txt": "flask==3.1.0\n", "app.py": SERVICE, Dockerfile: "EXPOSE 5000\n" };
  const { attempt } = await subject("B104", files, "", { skipChecks: true })(["0.0.0.0", "127.0.0.1"]);
  expect([attempt.verdict, attempt.reason]).toEqual(["needs_review", expect.stringMatching(/5000.*Dockerfile/)]);
});
