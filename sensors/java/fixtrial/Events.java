package fixtrial;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;

/** The file of events that the agent reads, and the one in which it describes the action under way. */
final class Events {
    static final boolean RECORDING = "1".equals(System.getenv("FIXTRIAL_RECORDING"));
    /** A line in a hot loop must not flood the file. */
    static final int PER_KIND = 60;
    private static final File FILE = new File(System.getenv().getOrDefault("FIXTRIAL_EVENTS", "/dev/null"));
    private static final File BRIEFING = new File(System.getenv().getOrDefault("FIXTRIAL_BRIEFING", "/dev/null"));
    private static final Map<String, Integer> SPENT = new HashMap<>();
    private static long size = -1;
    private static long actions;
    private static Object briefing;
    private static boolean isTold;

    private Events() {}

    /** Takes each key and then its value. */
    static synchronized void report(Object... members) {
        followActions();
        byte[] line = (Json.write(Json.object(members)) + "\n").getBytes(StandardCharsets.UTF_8);
        try (OutputStream out = new FileOutputStream(FILE, true)) {
            out.write(line);
            size += line.length;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    static synchronized boolean mayReport(String kind, int allowance) {
        followActions();
        return SPENT.merge(kind, 1, Integer::sum) <= allowance;
    }

    static synchronized boolean isDetailed() {
        followActions();
        return Boolean.TRUE.equals(Json.member(briefing, "detailed"));
    }

    /** What the input has under this name. The search learns of the name, and of how the code uses it. */
    static synchronized Object ask(String name, String use) {
        boolean isDetailed = isDetailed();
        Object given = Json.member(Json.member(briefing, "given"), name);
        if ((isDetailed || given != null) && mayReport("ask " + use + name, 1)) {
            report("type", "ask", "name", name, "use", use);
        }
        return given;
    }

    /** Counts those that the sensor has seen begin. */
    static synchronized long actions() {
        followActions();
        return actions;
    }

    static boolean isOwn(File file) {
        return file.equals(FILE) || file.equals(BRIEFING);
    }

    /** The caller knows when an action begins, which spares looking at the file in every block. */
    static synchronized void beginAction() {
        isTold = true;
        renew();
    }

    /** The agent adds a blank line before each action. */
    private static void followActions() {
        if (!RECORDING && !isTold && FILE.length() != size) {
            renew();
        }
    }

    private static void renew() {
        size = FILE.length();
        actions++;
        SPENT.clear();
        try {
            briefing = Json.parse(new String(Files.readAllBytes(BRIEFING.toPath()), StandardCharsets.UTF_8));
        } catch (IOException noActionYet) {
            briefing = null;
        }
    }
}
