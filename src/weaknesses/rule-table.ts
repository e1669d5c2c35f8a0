// Which weakness each scanner's rule reports. Lists of rules are separated by white space.

export interface Row {
  /** The rules of CodeQL's default suite for JavaScript, Python, Go, Java and Actions. Each of them is in some row. */
  codeql?: string;
  /** Other rules. Those of Semgrep and njsscan are listed only where their CWE would not lead here. */
  others?: string;
  /** The CWEs that mean only this. They classify a rule that no row lists. */
  cwes?: number[];
  /** CWEs that scanners give to other weaknesses too. They lead here only from `--cwe`. */
  byHand?: number[];
  /** Why there is no oracle. A row without this is keyed by a weakness of the catalogue. */
  noOracle?: string;
}

/** A key is a weakness, or `weakness:form` where the rule also tells how to try it. `--cwe` takes the first row that fits. */
export const RULE_TABLE = {
  "path-traversal": {
    codeql: `js/path-injection py/path-injection go/path-injection java/path-injection
      java/partial-path-traversal-from-remote`,
    others: `java/partial-path-traversal G304 G703 security/detect-non-literal-fs-filename S2083 SCS0018 BRAKE0015
      BRAKE0016 PATH_TRAVERSAL_IN PATH_TRAVERSAL_OUT PT_ABSOLUTE_PATH_TRAVERSAL PT_RELATIVE_PATH_TRAVERSAL`,
    cwes: [22, 23, 36, 73],
    byHand: [99],
  },
  "path-traversal:archive": {
    codeql: "js/zipslip go/zipslip go/unsafe-unzip-symlink java/zipslip",
    others: `py/tarslip cs/zipslip B202 G305 path-traversal-inside-zip-extraction zip_path_overwrite zip_path_overwrite2
      admzip_path_overwrite tar_path_overwrite`,
  },
  "command-injection": {
    codeql: `js/command-line-injection js/second-order-command-line-injection js/shell-command-constructed-from-input
      js/shell-command-injection-from-environment js/unnecessary-use-of-cat py/command-line-injection
      go/command-injection java/command-line-injection`,
    others: `js/indirect-command-line-injection py/shell-command-constructed-from-input java/concatenated-command-line
      rb/shell-command-constructed-from-input rb/kernel-open rb/non-constant-kernel-open B601 B602 B603 B604 B605 B606
      G204 G702 security/detect-child-process dangerous-exec-cmd dangerous-exec-command dangerous-syscall-exec S2076
      SCS0001 BRAKE0014 COMMAND_INJECTION`,
    cwes: [78, 88],
    byHand: [77],
  },
  "sql-injection": {
    codeql: "js/sql-injection py/sql-injection go/sql-injection java/sql-injection",
    others: `java/concatenated-sql-query B608 B610 B611 G201 G202 G701 tainted-sql-string node-postgres-sqli S3649 SCS0002
      BRAKE0000 BRAKE0001 BRAKE0092 SQL_INJECTION SQL_INJECTION_HIBERNATE SQL_INJECTION_JDBC SQL_INJECTION_JDO
      SQL_INJECTION_JPA SQL_INJECTION_SPRING_JDBC SQL_INJECTION_TURBINE SQL_INJECTION_VERTX
      SQL_NONCONSTANT_STRING_PASSED_TO_EXECUTE SQL_PREPARED_STATEMENT_GENERATED_FROM_NONCONSTANT_STRING`,
    cwes: [89, 564],
  },
  "nosql-injection": { codeql: "py/nosql-injection", cwes: [943] },
  "dom-xss": {
    codeql: "js/xss js/xss-through-dom js/unsafe-jquery-plugin",
    others: `no-unsanitized/method no-unsanitized/property dom-based-xss insecure-document-method insecure-innerhtml
      insecure-createnodesfrommarkup jquery-insecure-method jquery-insecure-selector prohibit-jquery-html dom_xss
      javascript/DOMXSS`,
  },
  xss: {
    codeql: `js/reflected-xss js/stored-xss js/xss-through-exception js/html-constructed-from-input
      js/incomplete-html-attribute-sanitization js/unsafe-html-expansion py/reflective-xss go/reflected-xss
      go/html-template-escaping-bypass-xss java/xss`,
    others: `py/jinja2/autoescape-false go/stored-xss B308 B701 B702 B703 B704 G203 G705
      security/detect-disable-mustache-escape detect-disable-mustache-escape unsafe-serialize-javascript
      html-in-template-string autoescape-disabled incorrect-autoescape-disabled missing-autoescape-disabled use-escapexml
      use-jstl-escaping xss-html-email-body xss-send-mail-html-message xss_serialize_javascript handlebars_noescape
      xss_disable_mustache_escape S5131 SCS0029 BRAKE0002 BRAKE0003 BRAKE0004 BRAKE0005 BRAKE0053 BRAKE0084 XSS_SERVLET
      XSS_JSP_PRINT XSS_REQUEST_WRAPPER XSS_REQUEST_PARAMETER_TO_SERVLET_WRITER`,
    cwes: [79],
    byHand: [80],
  },
  "xss:url-scheme": { codeql: "js/incomplete-url-scheme-check go/incomplete-url-scheme-check" },
  "request-forgery": {
    codeql: "js/request-forgery py/full-ssrf go/request-forgery java/ssrf",
    others: `js/client-side-request-forgery py/partial-ssrf B310 G107 G704 dynamic-urllib-use-detected S5144
      URLCONNECTION_SSRF_FD`,
    cwes: [918],
  },
  "open-redirect": {
    codeql: `js/server-side-unvalidated-url-redirection js/client-side-unvalidated-url-redirection py/url-redirection
      go/unvalidated-url-redirection go/bad-redirect-check java/unvalidated-url-redirection`,
    others: `G710 detect-angular-open-redirect S5146 SCS0027 BRAKE0018 UNVALIDATED_REDIRECT
      SPRING_UNVALIDATED_REDIRECT PLAY_UNVALIDATED_REDIRECT`,
    cwes: [601],
  },
  "prototype-pollution": {
    codeql: "js/prototype-pollution js/prototype-pollution-utility js/prototype-polluting-assignment",
    others: `js/remote-property-injection security/detect-object-injection detect-object-injection
      prototype-pollution-assignment prototype-pollution-loop remote-property-injection`,
    cwes: [1321],
    byHand: [915, 471],
  },
  redos: {
    codeql: "js/redos js/polynomial-redos py/redos py/polynomial-redos java/redos java/polynomial-redos",
    others: "security/detect-unsafe-regex regex_dos S5852 BRAKE0076 REDOS",
    cwes: [1333],
    byHand: [730],
  },
  "redos:injected-pattern": {
    codeql: "js/regex-injection py/regex-injection java/regex-injection",
    others: `cs/regex-injection rb/regexp-injection rust/regex-injection swift/regex-injection
      security/detect-non-literal-regexp detect-non-literal-regexp regex_injection_dos`,
  },
  "template-injection": {
    codeql: "py/template-injection java/server-side-template-injection",
    others: "G708 render-template-string dangerous-template-string server_side_template_injection BRAKE0117",
    cwes: [1336],
  },
  "code-injection": {
    codeql: "js/code-injection js/bad-code-sanitization py/code-injection py/use-of-input",
    others: `js/unsafe-code-construction rb/unsafe-code-construction B102 B307 security/detect-eval-with-expression
      no-eval no-implied-eval no-new-func vm-runincontext-injection express-vm-injection express-vm2-injection
      vm2-code-injection vm2-context-injection sandbox-code-injection express-sandbox-code-injection
      multiargs-code-execution tofastproperties-code-execution dangerous-execution script-engine-injection
      sandbox_code_injection vm_code_injection vm_compilefunction_injection vm_runincontext_injection
      vm_runinnewcontext_injection vm2_code_injection vm2_context_injection S5334 BRAKE0013 javascript/CodeInjection
      python/CodeInjection`,
    cwes: [95],
    byHand: [94, 96],
  },
  "code-injection:expression-language": {
    codeql: `java/groovy-injection java/jexl-expression-injection java/mvel-expression-injection java/ognl-injection
      java/spel-expression-injection java/insecure-bean-validation`,
    others: "dangerous-groovy-shell el-injection ognl-injection spel-injection seam-log-injection",
  },
  "code-injection:style-sheet": { codeql: "java/xslt-injection" },
  "unsafe-deserialization": {
    codeql: "js/unsafe-deserialization py/unsafe-deserialization java/unsafe-deserialization",
    others:
      "B301 B302 B506 B614 G709 xml-decoder SCS0028 BRAKE0025 OBJECT_DESERIALIZATION JACKSON_UNSAFE_DESERIALIZATION",
    cwes: [502],
  },
  xxe: {
    codeql: "js/xxe py/xxe java/xxe",
    others: `B313 B314 B315 B316 B317 B318 B319 B320 S2755 SCS0007 SCS0011 XXE_DOCUMENT XXE_SAXPARSER XXE_XMLREADER
      XXE_XMLSTREAMREADER XXE_XPATH XXE_DTD_TRANSFORM_FACTORY XXE_XSLT_TRANSFORM_FACTORY XXE_SCHEMA_FACTORY XXE_VALIDATOR`,
    cwes: [611, 827],
  },
  "xxe:expansion": { codeql: "js/xml-bomb py/xml-bomb", cwes: [776] },
  "incomplete-url-check": {
    codeql: `js/incomplete-url-substring-sanitization js/incomplete-hostname-regexp js/incorrect-suffix-check
      py/incomplete-url-substring-sanitization py/incomplete-hostname-regexp go/incomplete-hostname-regexp
      go/regex/missing-regexp-anchor`,
    others: `js/regex/missing-regexp-anchor rb/incomplete-url-substring-sanitization rb/incomplete-hostname-regexp
      rb/regex/missing-regexp-anchor swift/incomplete-hostname-regexp swift/missing-regexp-anchor`,
  },
  "incomplete-sanitization": {
    codeql: "js/incomplete-sanitization js/identity-replacement",
    others: "rb/incomplete-sanitization incomplete-sanitization",
    byHand: [116],
  },
  "incomplete-sanitization:removal": {
    codeql: "js/incomplete-multi-character-sanitization",
    others: "rb/incomplete-multi-character-sanitization",
  },
  "incomplete-sanitization:tag-filter": {
    codeql: "js/bad-tag-filter py/bad-tag-filter",
    others: "rb/bad-tag-filter swift/bad-tag-filter",
  },
  "incomplete-sanitization:double-escaping": { codeql: "js/double-escaping" },
  "exception-exposure": {
    codeql: `js/stack-trace-exposure py/stack-trace-exposure go/stack-trace-exposure java/stack-trace-exposure
      java/error-message-exposure`,
    others: "BRAKE0061 BRAKE0062",
    cwes: [209],
    byHand: [497],
  },
  "clear-text-logging": {
    codeql: "js/clear-text-logging py/clear-text-logging-sensitive-data go/clear-text-logging",
    others: "java/sensitive-log",
    cwes: [532],
    byHand: [312, 359],
  },
  "clear-text-storage": {
    codeql: `js/clear-text-storage-of-sensitive-data py/clear-text-storage-sensitive-data
      java/cleartext-storage-in-cookie`,
    others: "rb/clear-text-storage-sensitive-data",
    byHand: [313, 315],
  },
  "log-injection": {
    others: `js/log-injection py/log-injection go/log-injection java/log-injection G706 crlf-injection-logs S5145
      CRLF_INJECTION_LOGS`,
    cwes: [117],
  },
  "missing-rate-limit": {
    codeql: "js/missing-rate-limiting",
    others: "missing-throttle-config rate_limit_control",
    byHand: [770, 307],
  },
  "certificate-validation": {
    codeql: `js/disabling-certificate-validation go/disabled-certificate-check java/insecure-trustmanager
      java/unsafe-hostname-verification`,
    others: `py/request-without-cert-validation java/unsafe-cert-trust B323 B501 G402
      sequelize-tls-disabled-cert-validation node_curl_ssl_verify_disable SCS0004 BRAKE0071 WEAK_TRUST_MANAGER
      WEAK_HOSTNAME_VERIFIER`,
    cwes: [295, 297],
  },
  "unbounded-loop": {
    codeql: "js/loop-bound-injection js/resource-exhaustion",
    others: "java/unreachable-exit-in-loop layer7_object_dos",
    cwes: [834, 835, 606],
  },
  "weak-hash": {
    codeql: `js/weak-cryptographic-algorithm py/weak-cryptographic-algorithm py/weak-sensitive-data-hashing
      go/weak-cryptographic-algorithm go/weak-sensitive-data-hashing java/weak-cryptographic-algorithm`,
    others: `rb/weak-cryptographic-algorithm rust/weak-cryptographic-algorithm cpp/weak-cryptographic-algorithm B303 B304
      B305 B324 G401 G405 G406 G501 G502 G503 G505 G506 G507 insecure-hash-function insecure-hash-algorithm-md2
      insecure-hash-algorithm-md4 insecure-hash-algorithm-md5 insecure-hash-algorithm-sha1 insecure-cipher-algorithm-arc4
      insecure-cipher-algorithm-blowfish insecure-cipher-algorithm-des insecure-cipher-algorithm-idea
      insecure-cipher-algorithm-rc2 insecure-cipher-algorithm-rc4 insecure-cipher-algorithm-xor insecure-cipher-mode-ecb
      des-is-deprecated desede-is-deprecated ecb-cipher use-of-aes-ecb use-of-blowfish use-of-default-aes use-of-DES
      use-of-rc2 use-of-rc4 node_md5 node_sha1 node_aes_ecb node_weak_crypto SCS0006 SCS0010 SCS0013 BRAKE0090 BRAKE0091
      WEAK_MESSAGE_DIGEST_MD5 WEAK_MESSAGE_DIGEST_SHA1 cs/weak-encryption cs/ecb-encryption swift/ecb-encryption`,
    cwes: [328],
    byHand: [327],
  },
  "weak-hash:password": { codeql: "js/insufficient-password-hash", others: "md5-used-as-password", cwes: [916] },
  "weak-randomness": {
    codeql: "js/insecure-randomness go/insecure-randomness java/insecure-randomness java/jhipster-prng",
    others: "B311 G404 security/detect-pseudoRandomBytes node_insecure_random_generator SCS0005 PREDICTABLE_RANDOM",
    cwes: [338, 330],
  },
  "integer-overflow": {
    codeql: `go/incorrect-integer-conversion go/allocation-size-overflow java/tainted-numeric-cast
      java/implicit-cast-in-compound-assignment`,
    others: "java/tainted-arithmetic G109 G115",
    cwes: [190, 681, 197],
  },
  "cookie-attributes": { others: "G124" },
  "cookie-attributes:secure": {
    codeql: "js/clear-text-cookie py/insecure-cookie go/cookie-secure-not-set java/insecure-cookie",
    others: "express-cookie-session-no-secure",
    cwes: [614],
  },
  "cookie-attributes:http-only": {
    codeql: `js/client-exposed-cookie py/client-exposed-cookie go/cookie-httponly-not-set
      java/sensitive-cookie-not-httponly`,
    others: "express-cookie-session-no-httponly",
    cwes: [1004],
  },
  "cookie-attributes:same-site": { codeql: "py/samesite-none-cookie", others: "js/samesite-none-cookie", cwes: [1275] },
  cors: {
    codeql: "js/cors-permissive-configuration",
    others:
      "cors-misconfiguration permissive-cors cors-regex-wildcard nestjs-header-cors-any generic_cors express_cors",
    cwes: [942],
  },
  "cors:credentials": { codeql: "js/cors-misconfiguration-for-credentials" },
  "security-headers": { codeql: "js/insecure-helmet-configuration", byHand: [693, 1021] },
  "exposed-files": { codeql: "js/exposure-of-private-files", byHand: [219, 548] },
  "debug-mode": { codeql: "py/flask-debug", others: "cs/web/debug-binary B201 debug-enabled", byHand: [489, 215] },
  "open-address": {
    codeql: "py/bind-socket-all-network-interfaces",
    others: "B104 G102 avoid-bind-to-all-interfaces avoid_app_run_with_bad_host",
    byHand: [1327],
  },
  "temporary-file": { codeql: "py/insecure-temporary-file", others: "B108 B306 G303", cwes: [377] },
  "tls-version": {
    codeql: "py/insecure-protocol go/insecure-tls",
    others: "B502 B503 weak-ssl-version missing-ssl-minversion ssl-v3-is-insecure",
    byHand: [757],
  },
  "key-size": {
    codeql: "js/insufficient-key-size py/weak-crypto-key go/weak-crypto-key java/insufficient-key-size",
    others: "B505 G403",
    byHand: [326],
  },
  "constant-state": { codeql: "go/constant-oauth2-state" },
  "header-injection": {
    codeql: "py/http-response-splitting java/http-response-splitting java/netty-http-request-or-response-splitting",
    others: "generic_header_injection",
    cwes: [113],
  },
  "header-injection:cookie": { codeql: "py/cookie-injection" },
  "format-string": { codeql: "js/tainted-format-string java/tainted-format-string", cwes: [134] },
  "xpath-injection": {
    codeql: "js/xpath-injection py/xpath-injection go/xml/xpath-injection java/xml/xpath-injection",
    cwes: [643],
  },
  "ldap-injection": { codeql: "py/ldap-injection java/ldap-injection", cwes: [90] },
  "dynamic-dispatch": {
    codeql: "js/unvalidated-dynamic-method-call js/unsafe-dynamic-method-access",
    others: "unsafe-dynamic-method",
    byHand: [754],
  },
  "type-confusion": { codeql: "js/type-confusion-through-parameter-tampering", byHand: [843] },
  "wide-range": { codeql: "js/overly-large-range py/overly-large-range java/overly-large-range" },
  "unbounded-allocation": {
    codeql: "go/uncontrolled-allocation-size",
    others: "cpp/uncontrolled-allocation-size",
    byHand: [789],
  },
  "server-crash": { codeql: "js/server-crash", byHand: [248] },
  csrf: {
    codeql: "js/missing-token-validation py/csrf-protection-disabled java/spring-disabled-csrf-protection",
    others: "security/detect-no-csrf-before-method-override",
    cwes: [352],
  },
  "unverified-jwt": {
    codeql: "js/jwt-missing-verification go/missing-jwt-signature-check java/missing-jwt-signature-check",
    others: "jwt-none-alg jwt-python-none-alg jwt-go-none-algorithm unverified-jwt-decode node_jwt_none_algorithm",
    byHand: [347],
  },
  "secret-in-url": { codeql: "js/sensitive-get-query", cwes: [598] },
  "hard-coded-credential": {
    others: `js/hardcoded-credentials py/hardcoded-credentials go/hardcoded-credentials java/hardcoded-credential-api-call
      B105 B106 B107 G101`,
    cwes: [798, 259],
  },
  "ssh-host-key": {
    codeql: "py/paramiko-missing-host-key-validation go/insecure-hostkeycallback",
    others: "B507 G106",
    cwes: [322],
  },
  "insecure-download": { codeql: "js/insecure-download" },
  "cipher-setup": {
    codeql: "java/rsa-without-oaep java/static-initialization-vector",
    others: "G407 node_aes_noiv",
    byHand: [780, 329],
  },
  "biased-randomness": { codeql: "js/biased-cryptographic-random" },
  "pattern-escape": { codeql: "js/useless-regexp-character-escape go/suspicious-character-in-regex" },
  "route-case": { codeql: "js/case-sensitive-middleware-path", byHand: [178] },
  "exposed-actuators": { codeql: "java/spring-boot-exposed-actuators java/spring-boot-exposed-actuators-config" },
  "template-options": { codeql: "js/template-object-injection", others: "express_lfr express_lfr_warning" },
  "host-header-mail": { codeql: "js/host-header-forgery-in-email-generation", byHand: [640] },
  "prompt-injection": { codeql: "js/system-prompt-injection", byHand: [1427] },
  "window-setting": {
    codeql: "js/disabling-electron-websecurity js/enabling-electron-insecure-content",
    others: "electronjs_disable_websecurity",
  },
  "message-origin": { codeql: "js/cross-window-information-leak" },
  "workflow-permissions": {
    codeql: "actions/missing-workflow-permissions",
    others: "zizmor/excessive-permissions excessive-permissions TokenPermissionsID",
    cwes: [275],
  },
  authorization: { others: "SCS0012 BRAKE0082", cwes: [862, 863, 639], byHand: [284, 285, 264, 306] },
  "workflow-injection": {
    codeql: "actions/code-injection/critical actions/cache-poisoning/code-injection",
    others: `actions/code-injection/medium js/actions/command-injection run-shell-injection github-script-injection
      zizmor/template-injection`,
  },
  "untrusted-checkout": {
    codeql: "actions/untrusted-checkout/critical actions/untrusted-checkout/high",
    others: "actions/untrusted-checkout/medium pull-request-target-code-checkout workflow-run-target-code-checkout",
    byHand: [829],
  },

  "exposed-endpoints": {
    codeql: "java/unvalidated-url-forward",
    others: "G108 G111",
    noOracle: "Who may call an endpoint is a policy, which an access matrix can state.",
  },
  "jndi-injection": {
    codeql: "java/jndi-injection",
    noOracle: "The sandbox has no naming service, so no ordinary name can be looked up.",
  },
  "secret-in-transit": {
    codeql: "java/insecure-ldap-auth",
    others: "grpc-nodejs-insecure-connection grpc_insecure_connection",
    noOracle: "The stand-ins for other servers speak only HTTP and SSH.",
  },
  "predictable-seed": {
    codeql: "java/predictable-seed",
    noOracle: "No sensor reports the seed of a secure generator.",
  },
  "email-injection": { codeql: "go/email-injection", others: "G707", noOracle: "The sandbox has no mail server." },
  "untrusted-download": {
    codeql: `js/insecure-dependency js/functionality-from-untrusted-source js/functionality-from-untrusted-domain
      java/maven/non-https-url java/maven/dependency-upon-bintray`,
    others: "curl-eval",
    noOracle:
      "A browser or a package manager makes the request, and the sandbox cannot show what the new address serves.",
  },
  "browser-setting": {
    codeql: "js/angular/disabling-sce js/angular/double-compilation js/angular/insecure-url-whitelist",
    others: "detect-angular-sce-disabled detect-angular-resource-loading",
    noOracle: "No harness runs AngularJS.",
  },
  "other-headers": {
    others: "nestjs-header-xss-disabled helmet_feature_disabled",
    noOracle: "Only the headers against framing and foreign scripts are judged.",
  },
  "file-permissions": { codeql: "java/world-writable-file-read", noOracle: "The sandbox has no second user." },
  "default-tls-version": {
    codeql: "py/insecure-default-protocol",
    others: "B504",
    noOracle: "From Python 3.10 the default refuses obsolete versions, so base shows no fault.",
  },
  "dynamic-import": {
    others: "security/detect-non-literal-require detect-non-literal-require eval_require",
    noOracle: "No probe names a module.",
  },
  "costly-structure": {
    codeql: "js/resource-exhaustion-from-deep-object-traversal",
    others: "G110 G120",
    noOracle: "The memory that a large input costs is not measured.",
  },
  "secret-in-build": { codeql: "js/build-artifact-leak", noOracle: "What a build writes is not searched for secrets." },
  "unsafe-quoting": {
    codeql: "go/unsafe-quoting",
    noOracle: "The rule does not say which language the quoted text goes into.",
  },
  "bypassed-check": {
    codeql: "py/pam-auth-bypass java/tainted-permissions-check",
    noOracle: "It takes accounts and permissions that the repository does not hold.",
  },
  android: {
    codeql: `java/android/debuggable-attribute-enabled java/android/fragment-injection
      java/android/fragment-injection-preference-activity java/android/implicit-pendingintents
      java/android/implicitly-exported-component java/android/insecure-local-authentication
      java/android/intent-redirection java/android/intent-uri-permission-manipulation
      java/android/unsafe-content-uri-resolution java/android/webview-debugging-enabled java/improper-intent-verification
      java/improper-webview-certificate-validation`,
    others: `java/android/missing-certificate-pinning java/android/unsafe-android-webview-fetch
      java/android/websettings-javascript-enabled java/android/webview-addjavascriptinterface`,
    noOracle: "No harness runs Android.",
  },
  "workflow-environment": {
    codeql: "actions/envvar-injection/critical actions/envpath-injection/critical",
    noOracle: "What a step leaves in the environment of later steps is not judged.",
  },
  "workflow-poisoning": {
    codeql: `actions/artifact-poisoning/critical actions/cache-poisoning/direct-cache
      actions/cache-poisoning/poisonable-step actions/untrusted-checkout-toctou/critical
      actions/untrusted-checkout-toctou/high actions/improper-access-control`,
    noOracle: "The effect takes several runs, or a push after an approval.",
  },
  "workflow-secrets": {
    codeql: "actions/excessive-secrets-exposure actions/secrets-in-artifacts actions/unmasked-secret-exposure",
    others: "js/actions/actions-artifact-leak",
    noOracle: "The effect is in GitHub's runner, logs and artifacts.",
  },
  "vulnerable-action": {
    codeql: "actions/vulnerable-action",
    noOracle: "The weakness is in a published action, which is not fetched.",
  },
  "misleading-cwe": {
    others: `js/empty-password-in-configuration-file java/relative-path-command java/exec-tainted-environment B607
      java-reverse-shell listen-eval insecure-object-assign chrome-remote-interface-compilescript-injection
      playwright-addinitscript-code-injection playwright-evaluate-arg-injection playwright-evaluate-code-injection
      puppeteer-evaluate-arg-injection puppeteer-evaluate-code-injection cs/assembly-path-injection
      swift/predicate-injection`,
    noOracle: "These rules have the CWE of a weakness that they do not report.",
  },
} satisfies Record<string, Row>;

export type RowKey = keyof typeof RULE_TABLE;
