// Go builds with other texts in place of some files. That puts the sensor into its library and leaves the module alone.
import { existsSync } from "node:fs";
import { cp, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { cached } from "../../../ecosystems/cache.ts";
import { toolsFolder } from "../../../ecosystems/downloads.ts";
import type { Project, Provision } from "../../../ecosystems/ecosystem.ts";
import { writeWithin } from "../../../ecosystems/files.ts";
import { passed } from "../../../ecosystems/steps.ts";
import { packagePath } from "../../../process/installation.ts";
import { parse } from "../../../syntax/parse.ts";
import { inserted } from "../../../syntax/insertions.ts";
import { namesIn, ownerOf, PACKAGE_CLAUSE, withImport } from "../syntax.ts";

/** The functions of Go's library that tell the sensor when they run, by their files. No release has all of those. */
const WATCHED = {
  "os/file.go": "OpenFile Mkdir Rename",
  "os/file_unix.go": "Remove Link Symlink",
  "os/stat.go": "Stat Lstat",
  "os/dir.go": "ReadDir",
  "os/path.go": "RemoveAll",
  "os/proc.go": "Exit",
  "os/env.go": "Getenv LookupEnv",
  "os/exec/exec.go": "Cmd.Start Cmd.Wait",
  "net/lookup.go": "Resolver.LookupHost Resolver.lookupIPAddr",
  "net/fd_unix.go": "netFD.connect",
  "net/dial.go": "ListenConfig.Listen",
  "net/url/url.go": "Values.Get Values.Has",
  "net/http/request.go": "Request.FormValue Request.PostFormValue",
  "net/http/server.go": "ServeMux.Handle ServeMux.HandleFunc Handle HandleFunc Server.Serve",
  "crypto/x509/verify.go": "Certificate.VerifyHostname",
  "crypto/md5/md5.go": "digest.Write",
  "crypto/sha1/sha1.go": "digest.Write",
  "crypto/sha256/sha256.go": "digest.Write",
  "crypto/sha512/sha512.go": "digest.Write",
  "crypto/internal/fips140/sha256/sha256.go": "Digest.Write",
  "crypto/internal/fips140/sha512/sha512.go": "Digest.Write",
  "crypto/internal/fips140/sha3/sha3.go": "Digest.Write",
  "crypto/des/cipher.go": "desCipher.Encrypt tripleDESCipher.Encrypt",
  "crypto/rc4/rc4.go": "NewCipher",
  "crypto/rsa/rsa.go": "GenerateKey GenerateMultiPrimeKey",
  "crypto/tls/tls.go": "Client Server NewListener",
  "crypto/rand/rand.go": "Read",
  "crypto/rand/rand_unix.go": "reader.Read",
  "crypto/internal/rand/rand.go": "reader.Read",
  "math/rand/rand.go": "Rand.Int63 Rand.Uint64 Rand.Read",
  "database/sql/sql.go": "Open OpenDB Rows.Scan Row.Scan",
  "database/sql/ctxutil.go": "ctxDriverPrepare ctxDriverExec ctxDriverQuery",
};
const SENSOR = packagePath("dist/sensors/go");

export interface Overlay {
  /** The file to give `-overlay`, and the folder that builds have to be shown. */
  file: string;
  folder: string;
  replacements: Record<string, string>;
}

export async function overlayFor(project: Project, go: Provision): Promise<Overlay> {
  const library = join(go.env?.GOROOT ?? "", "src");
  const sources = (await readdir(SENSOR, { recursive: true }))
    .filter((file) => /^(hook|sensor|caller)\/.*\.go$/.test(file))
    .sort();
  const texts = await Promise.all(sources.map((file) => readFile(join(SENSOR, file), "utf8")));
  const { folder } = await cached(toolsFolder(project), {
    name: "go-overlay",
    key: [library, go.version, WATCHED, texts],
    label: "Go's sensor",
    async fill(entry, place) {
      const watched = Object.entries(WATCHED).filter(([file]) => existsSync(join(library, file)));
      const files = [...sources.map((file) => join("fixtrial", file)), ...watched.map(([file]) => file)];
      await cp(SENSOR, join(entry, "fixtrial"), { recursive: true });
      for (const [file, names] of watched)
        await writeWithin(entry, file, withHooks(file, await readFile(join(library, file), "utf8"), names.split(" ")));
      const Replace = Object.fromEntries(files.map((file) => [join(library, file), join(place, file)]));
      await writeFile(join(entry, "overlay.json"), JSON.stringify({ Replace }));
      return passed("Go's sensor");
    },
  });
  const file = join(folder, "overlay.json");
  return { file, folder, replacements: JSON.parse(await readFile(file, "utf8")).Replace };
}

function withHooks(file: string, text: string, names: string[]): string {
  const insertions = (parse(file, text)?.children() ?? []).flatMap((node) => {
    const name = [ownerOf(node), node.field("name")?.text()].filter(Boolean).join(".");
    const body = names.includes(name) && node.field("body");
    if (!body) return [];
    const parameters = [node.field("receiver"), node.field("parameters")].flatMap(namesIn);
    const given = [
      `"${PACKAGE_CLAUSE.exec(text)?.[1]}.${name}"`,
      ...parameters.map((each) => (each === "_" ? "nil" : `&${each}`)),
    ];
    return { at: body.range().start.index + 1, text: `defer fixtrialHook.Enter(${given.join()})();` };
  });
  return insertions.length > 0 ? withImport(inserted(text, insertions), "fixtrialHook", "fixtrial/hook") : text;
}
