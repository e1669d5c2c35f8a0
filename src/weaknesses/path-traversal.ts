import { call, type Weakness } from "./weakness.ts";

export const pathTraversal: Weakness = {
  id: "path-traversal",
  title: "Path traversal",
  cwes: [22, 23, 36, 73, 99],
  rules:
    /path-?(injection|traversal)|zip-?slip|tarslip|non-literal-fs-filename|^G(304|305|703)$|^B202$|^PT_|\/PT$|\bS2083\b|^(PATH_TRAVERSAL)/i,
  alertTitles: /path expression|zip ?slip|tar(file)? extraction|path traversal|archive extraction/i,
  sinks: {
    javascript: [
      call(
        /(^|\.)(readFile|writeFile|appendFile|createReadStream|createWriteStream|readdir|unlink|rmdir|readJson|outputFile)(Sync)?$/,
      ),
      call(/(fs\w*|promises)\.(open|rm|mkdir|stat|access|exists)(Sync)?$/),
      call(/(^|\.)(copyFile|rename|symlink)(Sync)?$/, 0, 1),
      call(/\.(sendFile|download)$/),
    ],
    python: [
      call(/^(open|send_file|FileResponse|(io|codecs|aiofiles)\.open|flask\.send_file)$/),
      call(/^os\.(remove|unlink|listdir|makedirs|mkdir|rmdir)$|^shutil\.rmtree$/),
      call(/^(shutil\.(copy\w*|move)|os\.rename)$/, 0, 1),
      call(/\.(read_text|read_bytes|write_text|write_bytes|extractall)$/),
    ],
    java: [
      call(/^(FileInputStream|FileOutputStream|FileReader|FileWriter|RandomAccessFile|FileSystemResource)$/),
      call(/^Files\.(read\w+|write\w*|new\w+|lines|delete\w*|list)$/),
      call(/^Files\.(copy|move)$/, 0, 1),
    ],
    go: [
      call(/^(os|ioutil)\.(Open|OpenFile|Create|ReadFile|WriteFile|ReadDir|Remove|RemoveAll|MkdirAll)$/),
      call(/^http\.ServeFile$/, 2),
    ],
  },
  subtle: true,
  repairRate: 0.2,
};
