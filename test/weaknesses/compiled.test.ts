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
