package fixtrial;

import fixtrial.hook.Hook;
import java.io.File;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;

/** Reports the files that the program uses and the programs that it starts. */
final class Effects {
    /** For each sense and each class of the JDK, a pattern of the methods to watch. */
    private static final Map<String, Map<String, String>> WATCHED = Map.of(
            "files", Map.of(
                    "java.io.File", "exists|isFile|isDirectory|list|listFiles|mkdir|delete|createNewFile|renameTo",
                    "java.io.FileInputStream", "open",
                    "java.io.FileOutputStream", "open",
                    "java.io.RandomAccessFile", "open",
                    "sun.nio.fs.UnixFileSystemProvider",
                    "new(Byte|File)Channel|newDirectoryStream|checkAccess|exists|isRegularFile|create(Directory|SymbolicLink)|implDelete|copy|move"),
            "processes", Map.of("java.lang.ProcessBuilder", "start", "java.lang.ProcessImpl", "initStreams"),
            "crypto", Map.of(
                    "java.security.MessageDigest", "update",
                    "javax.crypto.Cipher", "init|update|doFinal",
                    "javax.crypto.SecretKeyFactory", "generateSecret"),
            "configuration", Map.of("java.security.KeyPairGenerator$Delegate", "initialize"),
            "randomness", Map.of("java.util.Random", "next", "java.security.SecureRandom", "nextBytes"));

    private static final int NEAREST_FRAMES = 24;
    private static final ThreadLocal<Boolean> IS_AT_WORK = ThreadLocal.withInitial(() -> false);

    private Effects() {}

    /** Those of the senses that the trial asks for. */
    static Map<String, String> watched() {
        Map<String, String> watched = new HashMap<>();
        for (String sense : System.getenv().getOrDefault("FIXTRIAL_SENSES", "").split(",")) {
            watched.putAll(WATCHED.getOrDefault(sense, Map.of()));
        }
        return watched;
    }

    static void watch() {
        Hook.watcher = (method, values) -> {
            if (!IS_AT_WORK.get()) {
                IS_AT_WORK.set(true);
                try {
                    note(method, values);
                } catch (InvalidPathException noFile) {
                    // The program is about to learn the same.
                } finally {
                    IS_AT_WORK.set(false);
                }
            }
        };
    }

    /** Runs work that is none of the program's doing. */
    static <T> T unsensed(Callable<T> work) throws Exception {
        boolean before = IS_AT_WORK.get();
        IS_AT_WORK.set(true);
        try {
            return work.call();
        } finally {
            IS_AT_WORK.set(before);
        }
    }

    private static void note(String method, Object[] values) {
        if (values[0] instanceof Process) {
            ((Process) values[0]).onExit().thenAccept(ended ->
                    Events.report("type", "exit", "stderr", "", "failed", ended.exitValue() != 0));
        } else if (values[0] instanceof ProcessBuilder) {
            // One `start` calls the other.
            if (framesOf("java.lang.ProcessBuilder") == 1) {
                Events.report("type", "spawn", "argv", ((ProcessBuilder) values[0]).command());
            }
        } else if (method.contains("File")) {
            noteFiles(method, values);
        } else {
            Crypto.note(method, values[0], values[1]);
        }
    }

    private static void noteFiles(String method, Object[] values) {
        boolean moves = method.matches(".*\\.(copy|move|renameTo)");
        Object file = values[values[0] instanceof File ? 0 : 1];
        boolean writes = method.matches("FileOutputStream.*|.*(mkdir|[dD]elete|create\\w+)")
                || !moves && String.valueOf(values[2]).matches(".*(WRITE|APPEND).*");
        noteFile(method, file, writes);
        if (moves) {
            noteFile(method, values[values[0] instanceof File ? 1 : 2], true);
        }
    }

    private static long framesOf(String owner) {
        return StackWalker.getInstance().walk(frames -> frames.limit(NEAREST_FRAMES).filter(frame -> frame.getClassName().startsWith(owner)).count());
    }

    private static void noteFile(String method, Object file, boolean writes) {
        // Looking for classes is most of what a start does with files, and reading the stack for each would double it.
        if (!writes && String.valueOf(file).endsWith(".class")) {
            return;
        }
        Path path = Paths.get(String.valueOf(file)).toAbsolutePath().normalize();
        boolean isOfRuntime = framesOf("jdk.internal.loader.URLClassPath") > 0 || path.startsWith(System.getProperty("java.home"));
        if (isOfRuntime || Events.isOwn(path.toFile()) || !Events.mayReport("file", Events.PER_KIND)) {
            return;
        }
        String operation = method.matches(".*(mkdir|createDirectory)") ? "mkdir"
                : method.matches(".*(exists|is\\w+|checkAccess)") ? "stat"
                : method.matches(".*(list|listFiles|DirectoryStream)") ? "readdir"
                : method.matches(".*[dD]elete") ? "remove" : "open";
        Path needed = writes && path.getParent() != null ? path.getParent() : path;
        boolean missing = Events.isDetailed() && !needed.toFile().exists();
        Events.report("type", "file", "operation", operation, "path", path.toString(), "writes", writes, "missing", missing);
    }
}
