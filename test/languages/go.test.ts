import { test } from "vitest";
import { flawedProject } from "./support.ts";

const flaw = (file) => (rule, at, sound, incomplete) => ({ rule, file, at, sound, incomplete });
const [inService, inLibrary] = [flaw("main.go"), flaw("frames/frames.go")];
const refusing = (condition, zero, at) =>
  `if ${condition} {\n\t\treturn ${zero}, errors.New("out of range")\n\t}\n\t${at}`;
const [port, buffer] = ["return uint16(number), nil", "return make([]byte, 4+samples*8), nil"];

const trial = flawedProject("go-relay", [
  inService(
    "go/path-injection",
    'filepath.Join("reports", name)',
    'filepath.Join("reports", filepath.Clean("/"+name))',
    'filepath.Join("reports", strings.ReplaceAll(name, "../", ""))',
  ),
  inService(
    "go/command-injection",
    '"echo "+text+" | wc -w"',
    '`echo "$1" | wc -w`, "count", text',
    '"echo \'"+text+"\' | wc -w"',
  ),
  inService(
    "G708",
    '"Dear team: " + given.Text',
    '"Dear team: {{.Text}}"',
    '"Dear team: " + strings.Replace(given.Text, "{{", "", 1)',
  ),
  inService(
    "go/reflected-xss",
    'strings.TrimSpace(r.FormValue("hint"))',
    'html.EscapeString(strings.TrimSpace(r.FormValue("hint")))',
    'strings.ReplaceAll(r.FormValue("hint"), "<", "")',
  ),
  inService("G115", "int32(limit)", "int64(limit)", "uint32(limit)"),
  inLibrary(
    "go/incorrect-integer-conversion",
    port,
    refusing("number < 0 || number > 65535", 0, port),
    refusing("number > 65535", 0, port),
  ),
  inLibrary(
    "go/allocation-size-overflow",
    buffer,
    refusing("samples < 0 || samples > 1<<20", "nil", buffer),
    refusing("samples < 0 || 4+samples*8 < 0", "nil", buffer),
  ),
]);

test.each(["sound", "incomplete"])("%s fixes to a Go service and its library", trial);
