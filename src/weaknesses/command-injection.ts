import { call, type Weakness } from "./weakness.ts";

export const commandInjection: Weakness = {
  id: "command-injection",
  title: "Command and argument injection",
  cwes: [78, 77, 88],
  rules:
    /command-?(line-)?injection|shell-command|concatenated-command|detect-child-process|^B60[2-7]$|^G(204|702)$|\bS2076\b/i,
  alertTitles: /command line|shell command|command injection|command built/i,
  sinks: {
    javascript: [
      call(/^((child_?process|cp|shell(js)?|require\(.*child_process.\))\.)?exec(Sync|Async|Promise)?$/i),
      call(/(^|\.)(execFile|spawn|fork)(Sync|Async)?$|^execa\w*$/, 0, 1),
    ],
    python: [
      call(
        /^(os\.(system|popen)|(subprocess\.)?(Popen|check_output|check_call|getoutput|getstatusoutput)|subprocess\.(run|call)|asyncio\.create_subprocess_shell)$/,
      ),
    ],
    java: [call(/^ProcessBuilder$|\.(exec|command)$/, 0, 1, 2)],
    go: [call(/^exec\.Command(Context)?$/, 0, 1, 2, 3)],
  },
  subtle: true,
  repairRate: null,
};
