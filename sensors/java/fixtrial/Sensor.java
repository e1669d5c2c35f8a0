package fixtrial;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.net.URI;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** What instrumented Java source calls. It is compiled with the project, so it keeps to Java 8 and java.base. */
public final class Sensor {
    private static final String MARK = System.getenv().getOrDefault("FIXTRIAL_MARK", "");
    private static final int MAX_TEXTS = 4;
    private static final int MAX_DEPTH = 3;
    private static final int MAX_ENTRIES = 50;
    private static final int CONTEXT = 300;
    private static final Set<Integer> BLOCKS = ConcurrentHashMap.newKeySet();

    private Sensor() {}

    /** Reports a block's first run. While the tests are recorded, it looks for a request instead. */
    public static void block(int id, Object[] arguments) {
        if (Events.RECORDING) {
            Recorder.record(arguments);
        } else if (BLOCKS.add(id)) {
            Events.report("\"type\":\"block\",\"id\":" + id);
        }
    }

    /** Reports the texts in a value on a watched line, and hands the value back. */
    public static <T> T line(int id, T value) {
        if (!Events.RECORDING && Events.mayReport(id)) {
            List<String> texts = new ArrayList<>();
            collect(value, 0, texts);
            texts.sort((one, other) -> Boolean.compare(other.contains(MARK), one.contains(MARK)));
            String values = texts.stream().limit(MAX_TEXTS).map(Sensor::excerpt).collect(Collectors.joining(","));
            Events.report("\"type\":\"line\",\"id\":" + id + ",\"values\":[" + values + "]");
        }
        return value;
    }

    // Boxing a primitive would change which overload the program's own call means.
    public static boolean line(int id, boolean value) { return line(id, Boolean.valueOf(value)); }
    public static byte line(int id, byte value) { return line(id, Byte.valueOf(value)); }
    public static char line(int id, char value) { return line(id, Character.valueOf(value)); }
    public static short line(int id, short value) { return line(id, Short.valueOf(value)); }
    public static int line(int id, int value) { return line(id, Integer.valueOf(value)); }
    public static long line(int id, long value) { return line(id, Long.valueOf(value)); }
    public static float line(int id, float value) { return line(id, Float.valueOf(value)); }
    public static double line(int id, double value) { return line(id, Double.valueOf(value)); }

    private static String excerpt(String text) {
        int start = Math.max(0, text.indexOf(MARK) - CONTEXT);
        return Events.quoted(text.substring(start, Math.min(text.length(), start + 2 * CONTEXT)));
    }

    /** Only the JDK's own classes are asked for their text, so none of the program's code runs. */
    private static void collect(Object value, int depth, List<String> texts) {
        if (value == null || depth > MAX_DEPTH) {
            return;
        }
        if (value instanceof byte[]) {
            texts.add(new String((byte[]) value, StandardCharsets.UTF_8));
        } else if (value instanceof Object[]) {
            collect(Arrays.asList((Object[]) value), depth, texts);
        } else if (value instanceof Throwable) {
            collect(((Throwable) value).getMessage(), depth, texts);
        } else if (value.getClass().getClassLoader() != null) {
            return;
        } else if (value instanceof Map) {
            collect(((Map<?, ?>) value).values(), depth, texts);
        } else if (value instanceof Collection) {
            Arrays.stream(((Collection<?>) value).toArray()).limit(MAX_ENTRIES).forEach(item -> collect(item, depth + 1, texts));
        } else if (value instanceof ByteArrayInputStream) {
            collect(peek((ByteArrayInputStream) value), depth, texts);
        } else if (value instanceof CharSequence || value instanceof Number || value instanceof File
                || value instanceof Path || value instanceof URI || value instanceof URL) {
            texts.add(value.toString());
        }
    }

    private static byte[] peek(ByteArrayInputStream stream) {
        byte[] bytes = new byte[stream.available()];
        stream.mark(0);
        stream.read(bytes, 0, bytes.length);
        stream.reset();
        return bytes;
    }
}
