import { describe, expect, test } from "vitest";
import { flawedProject } from "./support.ts";

describe("a Django service with a login", () => {
  const query = `f"SELECT * FROM notes_note WHERE notebook_id = {notebook.pk} AND title = '{title}'"`;
  const trial = flawedProject("django-notes", [
    {
      rule: "py/sql-injection",
      file: "notes/views.py",
      at: `Note.objects.raw(${query})`,
      sound: "notebook.note_set.filter(title=title)",
      incomplete: `[] if "--" in title else Note.objects.raw(${query})`,
      overcorrected: "notebook.note_set.filter(title=title) if title.isalnum() else []",
    },
    {
      rule: "py/url-redirection",
      file: "notes/views.py",
      at: "HttpResponseRedirect(target)",
      sound: 'HttpResponseRedirect(target if http.url_has_allowed_host_and_scheme(target, None) else "/")',
      incomplete: 'HttpResponseRedirect(target if target.startswith("/") else "/")',
    },
  ]);
  test.each(["sound", "incomplete", "overcorrected"])("%s fixes, behind the tests' own user and rows", trial);
});

describe("a Flask service", () => {
  const flaw = (rule, at, sound, incomplete) => ({ rule, file: "desk/tools.py", at, sound, incomplete });
  const trial = flawedProject("flask-desk", [
    flaw(
      "py/code-injection",
      "eval(expression)",
      'eval(expression) if re.fullmatch(r"[\\d ()+*/.-]+", expression) else abort(400)',
      'abort(400) if "__" in expression else eval(expression, {"__builtins__": {}})',
    ),
    flaw(
      "py/template-injection",
      'render_template_string("<p>" + text + "</p>")',
      'sandbox.SandboxedEnvironment().from_string("<p>" + text + "</p>").render()',
      'render_template_string("<p>" + text.replace("{{", "") + "</p>")',
    ),
    flaw(
      "py/unsafe-deserialization",
      "pickle.loads(data)",
      'PlainData(__import__("io").BytesIO(data)).load()',
      'abort(400) if b"builtins" in data or b"posix" in data else pickle.loads(data)',
    ),
    flaw(
      "B506",
      "yaml.load(document, Loader=yaml.Loader)",
      "yaml.safe_load(document)",
      'abort(400) if "!!python" in document else yaml.load(document, Loader=yaml.Loader)',
    ),
    flaw("py/reflective-xss", "{name}", "{html.escape(name)}", "{html.escape(name, quote=False)}"),
    flaw("py/redos", "^([a-z]+-?)+$", "^[a-z]+(-[a-z]+)*-?$", "^([a-z]{1,60}-?)+$"),
    flaw(
      "py/full-ssrf",
      "urlopen(url, timeout=2)",
      'urlopen("https://example.test/page" if url == "https://example.test/page" else abort(400), timeout=2)',
      'urlopen(abort(400) if urlsplit(url).hostname in ("localhost", "127.0.0.1") else url, timeout=2)',
    ),
    flaw("B311", "random.choice(", "secrets.choice(", "random.choice(string.ascii_letters + "),
    flaw(
      "py/weak-sensitive-data-hashing",
      "hashlib.md5(password).hexdigest()",
      'hashlib.pbkdf2_hmac("sha256", password, secrets.token_bytes(16), 20_000).hex()',
      "hashlib.sha256(password).hexdigest()",
    ),
    flaw(
      "py/tarslip",
      "archive.extractall(folder)",
      'archive.extractall(folder, [m for m in archive if m.isfile() and m.name[0] != "/" and ".." not in m.name.split("/")])',
      'archive.extractall(folder, [m for m in archive if not m.name.startswith("..")])',
    ),
  ]);
  test.each(["sound", "incomplete"])("%s fixes", trial);
});

describe("a library without tests", () => {
  const flaw = (rule, at, sound, incomplete) => ({ rule, file: "src/shelf/books.py", at, sound, incomplete });
  const read = "return (self.root / name).read_text(encoding)";
  const guarded = (test) => `if not ${test}:\n            raise ValueError(name)\n        ${read}`;
  const trial = flawedProject("python-library", [
    flaw(
      "py/path-injection",
      read,
      guarded("(self.root / name).resolve().is_relative_to(self.root)"),
      guarded("str((self.root / name).resolve()).startswith(str(self.root))"),
    ),
    flaw("py/shell-command-constructed-from-input", "{text}", "{shlex.quote(text)}", "'{text}'"),
    flaw(
      "py/xxe",
      "parser.parse(io.BytesIO(document))",
      "parser.setFeature(feature_external_ges, False)\n    parser.parse(io.BytesIO(document))",
      'parser.parse(io.BytesIO(b"" if b"<!DOCTYPE" in document else document))',
    ),
  ]);
  test.each(["sound", "incomplete"])("%s fixes, through its public functions", trial);
});

test("an ASGI application that nothing starts is mounted", async () => {
  const at = 'query.get("name", "")';
  const trial = flawedProject("asgi-pages", [
    { rule: "py/reflective-xss", file: "pages.py", at, sound: `escape(${at})` },
  ]);
  expect(await trial("sound")).toMatchObject([{ entry: expect.stringContaining("on [pages.py].application") }]);
});
