package fixtrial;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/** The file of events that the agent reads. */
final class Events {
    static final boolean RECORDING = "1".equals(System.getenv("FIXTRIAL_RECORDING"));
    private static final File FILE = new File(System.getenv().getOrDefault("FIXTRIAL_EVENTS", "/dev/null"));
    /** A line in a hot loop must not flood the file. */
    private static final int EVENTS_PER_LINE = 60;
    private static final Map<Integer, Integer> SPENT = new HashMap<>();
    private static long size;

    private Events() {}

    /** Takes the members of a JSON object. */
    static synchronized void report(String members) {
        byte[] line = ("{" + members + "}\n").getBytes(StandardCharsets.UTF_8);
        try (OutputStream out = new FileOutputStream(FILE, true)) {
            out.write(line);
            size += line.length;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    static synchronized boolean mayReport(int line) {
        // The agent adds a blank line before each action, which renews the allowance.
        if (FILE.length() != size) {
            size = FILE.length();
            SPENT.clear();
        }
        return SPENT.merge(line, 1, Integer::sum) <= EVENTS_PER_LINE;
    }

    static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (char character : text.toCharArray()) {
            boolean plain = character >= ' ' && character != '"' && character != '\\';
            json.append(plain ? String.valueOf(character) : String.format("\\u%04x", (int) character));
        }
        return json.append('"').toString();
    }
}
