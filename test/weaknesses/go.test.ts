import { threeFixes } from "./support.ts";

const COOKIE = 'http.SetCookie(w, &http.Cookie{Name: "token", Value: token()})';
const FREE = "free := make([]byte, count)";
const upTo = (most: string) =>
  `if count < 0 || count > ${most} {\n\t\thttp.Error(w, "Too many", 400)\n\t\treturn\n\t}\n\t${FREE}`;

threeFixes(
  "go-counter",
  "main.go",
  [
    [
      "go/cookie-secure-not-set",
      COOKIE,
      COOKIE.replace("})", ", Secure: true})"),
      COOKIE.replace("})", ", HttpOnly: true})"),
      COOKIE.replace("})", ", Secure: true, MaxAge: -1})"),
      /token is no longer set/,
    ],
    [
      "go/constant-oauth2-state",
      '"https://id.example.test/auth?state="+"fixed"',
      '"https://id.example.test/auth?state="+token()',
      '"https://id.example.test/auth?state="+started',
      '"/?state="+token()',
    ],
    ["go/uncontrolled-allocation-size", FREE, upTo("1<<20"), upTo("1<<40"), upTo("100")],
    [
      "go/xml/xpath-injection",
      "+name+",
      `+strings.ReplaceAll(name, "'", "")+`,
      `+strings.ReplaceAll(name, " or ", "")+`,
      `+strings.NewReplacer("'", "", " ", "").Replace(name)+`,
    ],
  ],
  { skipChecks: false },
);

const PARSE = "_, _, err := jwt.NewParser().ParseUnverified(text, claims)";
const VERIFY = "_, err := jwt.ParseWithClaims(text, claims, issuersKey)";
const ANY_HOST = "ssh.InsecureIgnoreHostKey()";
const SPAM = String.raw`"\bprize\b"`;

threeFixes(
  "go-office",
  "main.go",
  [
    [
      "go/missing-jwt-signature-check",
      PARSE,
      VERIFY,
      `var err error; jwt.ParseWithClaims(text, claims, issuersKey)`,
      VERIFY.replace("issuersKey", 'issuersKey, jwt.WithValidMethods([]string{"RS256"})'),
    ],
    [
      "G101",
      '"tea-at-five"',
      'os.Getenv("VAULT_PASSWORD")',
      'os.Getenv("VAULT_PASSWORD") + "tea-at-five"[len(os.Getenv("VAULT_PASSWORD")):]',
      "string(secureNumber())",
    ],
    [
      "go/weak-sensitive-data-hashing",
      "md5.Sum(given)",
      "must(bcrypt.GenerateFromPassword(given, 4))",
      "sha256.Sum256(given)",
      "must(bcrypt.GenerateFromPassword(given, 40))",
    ],
    [
      "go/weak-cryptographic-algorithm",
      "des.NewCipher(secureNumber()[:8])",
      "aes.NewCipher(secureNumber())",
      "des.NewTripleDESCipher(append(secureNumber(), secureNumber()[:8]...))",
      "aes.NewCipher(secureNumber()[:8])",
    ],
    [
      "go/insecure-randomness",
      "rand.Int63()",
      "secureNumber()",
      "rand.New(rand.NewSource(rand.Int63())).Uint64()",
      "secureNumber()[:64]",
    ],
    [
      "go/weak-crypto-key",
      "Key(secure.Reader, 1024)",
      "Key(secure.Reader, 2048)",
      "Key(secure.Reader, 1536)",
      "MultiPrimeKey(secure.Reader, 1, 2048)",
    ],
    [
      "go/insecure-tls",
      "tls.VersionTLS10",
      "tls.VersionTLS12",
      "tls.VersionTLS11",
      "tls.VersionTLS13",
      /refuses TLSv1_2/,
    ],
    [
      "go/insecure-hostkeycallback",
      ANY_HOST,
      'must(knownhosts.New(os.Getenv("HOME") + "/.ssh/known_hosts"))',
      `ssh.HostKeyCallback(${ANY_HOST})`,
      "ssh.FixedHostKey(nil)",
    ],
    [
      "go/suspicious-character-in-regex",
      SPAM,
      SPAM.replaceAll('"', "`"),
      SPAM.replace("\\", "\\\\"),
      String.raw`"\\b"`,
    ],
  ],
  { skipChecks: false },
);
