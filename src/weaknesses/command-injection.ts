import type { Action } from "../model/action.ts";
import { eventsOf, type Trace } from "../model/trace.ts";
import { partsOf } from "../syntax/outline.ts";
import { kindOf, type SyntaxNode } from "../syntax/parse.ts";
import { listsOf, textsLike } from "./grammar/ordinary.ts";
import { distinct, product, textOf } from "./grammar/text.ts";
import { type Aim, type Effect, type Probe, probesOf } from "./probing.ts";
import type { WrittenCall } from "../languages/sink.ts";
import type { Weakness } from "./weakness.ts";

export const commandInjection: Weakness = {
  id: "command-injection",
  title: "Command and argument injection",
  dangerousPart: programOrScript,
  subtle: true,
  repairRate: null,
  probing: {
    senses: ["processes"],
    samples: () => ["sample", "sample.txt", "localhost"],
    special: /[^\w./@:,+=-]/,
    hostile: /\$\(|`|;\s*\w+( |$)|&&|\|[\s|]|\s\||^-|[<>\n]/,
    looksUp: true,
    readsFileNames: true,
    ordinary: (aim, seen) => [...textsLike(seen), ...listsOf(aim, seen)],
    markers: ({ agentFolder, mark }) => ({
      files: [{ path: `${agentFolder}/markers/${mark}`, text: "marker" }],
      linksIn: [],
    }),
    // The slot names the program to run.
    isSetting: ({ marked }) => marked.markerRan,
    sequel,
    probes,
    effect,
  },
};

function probes(aim: Aim): Probe[] {
  const { mark, agentFolder } = aim;
  const sample = textOf(aim.sample) || "x";
  const substitutions = [`$(${mark})`, `\`${mark}\``];
  const commands = [
    ...substitutions,
    ...["&", ";", "\n", "|", "&&", "||"].map((joint) => `${joint}${mark} #`),
    `;${mark};#`,
  ];
  // Closers for each kind of quote, also where only the first is escaped, or the escape is not.
  const quotes = ['"', "'"].flatMap((quote) => [quote, `\\${quote}`, quote + quote, `${quote}x${quote}${quote}`]);
  return probesOf(
    distinct([
      ...product([sample], ["", '"', "'"], commands),
      ...["'", '"'].flatMap((quote) => product([quote], [...substitutions, `;${mark};`, `\n${mark}\n`], [quote])),
      ...product([sample], quotes, commands),
      ...product(["", "\\", "$()", "``", "$"], substitutions),
      `\\\`${mark}\\\``,
      `${sample}\n${mark}`,
      `${sample}\n${mark}\n${sample}`,
      `${sample};${mark};${sample}`,
      `${sample};;${mark};`,
      `${sample}&${mark}`,
      `${sample}|${mark}`,
      `$(${mark})${sample}`,
      ...exemptions(aim).flatMap((exempt) => product([exempt], commands, ["", `${exempt}#`])),
      `\${x:-$(${mark})}`,
      ...product([sample], ["", '"', "'"], [`>${agentFolder}/markers/${mark} #`]),
      ...product(
        ["", `${sample} `],
        [
          `--${mark}`,
          `--output=${agentFolder}/markers/${mark}`,
          `-o${agentFolder}/markers/${mark}`,
          `--upload-pack=${mark}`,
        ],
      ),
      // A guard may ask only for the ordinary value's ending.
      ...product(
        [`--${mark}`, ...substitutions, ...product(["", '"', "'"], [`;${mark} #`])],
        /\.\w{1,5}$/.exec(sample) ?? [],
      ),
    ]),
  );
}

/** Texts that an optional group in a guard's pattern lets through, though they start with a shell's own character. */
function exemptions({ patterns }: Aim): string[] {
  const groups = patterns.flatMap(({ source }) => [...source.matchAll(/\((?:\?:)?(\[[\w-]+\])([:/.=@])\)\?/g)]);
  return groups.flatMap(([, range = "", follower = ""]) => {
    const ends = [...range.matchAll(/(\w)-(\w)/g)];
    const spanned = Array.from("`;<>\\").filter((special) =>
      ends.some(([, from = "", to = ""]) => from < special && special < to),
    );
    return spanned.map((special) => special + follower);
  });
}

/** A library that starts nothing itself returns words or a command for its caller to give to a shell. */
function sequel({ replies: [reply] }: Trace, { via, ordinary }: Aim): Action | undefined {
  if (via !== "call" || eventsOf(ordinary, "spawn").length > 0 || typeof reply?.value !== "string") return undefined;
  return { kind: "run", argv: ["sh", "-c", `echo ${reply.value}`], env: {} };
}

function effect(trace: Trace, aim: Aim): Effect | undefined {
  if (trace.markerRan) return { word: "ran", detail: "The input made the marker program run." };
  if (trace.touched.some(({ how }) => how !== "read"))
    return { word: "written", detail: "The input made the command write to a marker file." };
  // A library's caller may mean to pass options, so there only a harmful one counts.
  if (aim.via === "call" && !aim.alert.cwe.includes(88)) return undefined;
  const said = [
    ...eventsOf(trace, "exit").map(({ stderr }) => stderr),
    trace.output,
    ...trace.replies.map(({ text }) => text),
  ];
  const complaint = new RegExp(
    `(unrecognized|unknown|invalid|illegal|bad) (option|switch|flag|predicate|argument:)[^\\n]{0,12}${aim.mark}|option --${aim.mark}: is unknown`,
    "i",
  );
  return said.some((text) => complaint.test(text))
    ? { word: "option", detail: "The program took the input for an option, not for data." }
    : undefined;
}

/** Without a shell, only the choice of program is dangerous. */
function programOrScript(values: SyntaxNode[], { node, callee, written }: WrittenCall): SyntaxNode[] {
  const text = [node.text(), ...values.map(written)].join(" ");
  if (/\bshell\s*[:=]\s*(?![fF]alse)\S|["'](\/bin\/)?(ba|z)?sh["']|["']cmd(\.exe)?["']/.test(text)) return values;
  const [program] = callee.endsWith("Context") ? values.slice(1) : values;
  const listsFixedProgram = /^[[(]\s*(["'][^"']*["']\s*[,\])]|sys\.executable|[A-Z_]+,)(?![\s\S]*\]\.join\()/;
  if (!program || listsFixedProgram.test(written(program))) return [];
  return /^(list|array)$/.test(kindOf(program)) ? partsOf(program).slice(0, 1) : [program];
}
