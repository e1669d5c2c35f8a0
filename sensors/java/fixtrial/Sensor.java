package fixtrial;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.StringReader;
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
    static final String MARK = System.getenv().getOrDefault("FIXTRIAL_MARK", "");
    private static final int MAX_TEXTS = 4;
    private static final int MAX_OPERANDS = 12;
    private static final int OPERANDS_PER_COMPARISON = 8;
    private static final int MAX_DEPTH = 3;
    private static final int MAX_ENTRIES = 50;
    private static final int CONTEXT = 300;
    private static final Set<Integer> BLOCKS = ConcurrentHashMap.newKeySet();

    private Sensor() {}

    /** Reports that a block runs. While the tests are recorded, it looks for a request instead. */
    public static void block(int id, Object[] arguments) {
        if (Events.RECORDING) {
            Recorder.record(arguments);
        } else if ((BLOCKS.add(id) || Events.isDetailed()) && Events.mayReport("block " + id, 1)) {
            Events.report("type", "block", "id", id);
        }
    }

    /** Reports one side of a comparison, and hands it back. */
    public static <T> T operand(int id, T value) {
        if (!Events.RECORDING && Events.isDetailed() && Events.mayReport("operand " + id, OPERANDS_PER_COMPARISON)) {
            Events.report("type", "operand", "id", id, "texts", textsIn(value, MAX_OPERANDS));
        }
        return value;
    }

    /** Reports the texts in a value on a watched line, and hands the value back. */
    public static <T> T line(int id, T value) {
        if (!Events.RECORDING && Events.mayReport("line " + id, Events.PER_KIND)) {
            Events.report("type", "line", "id", id, "values", textsIn(value, MAX_TEXTS));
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

    /** Those with the mark come first. */
    private static List<String> textsIn(Object value, int most) {
        List<String> texts = new ArrayList<>();
        collect(value, 0, texts);
        texts.sort((one, other) -> Boolean.compare(other.contains(MARK), one.contains(MARK)));
        return texts.stream().limit(most).map(Sensor::excerpt).collect(Collectors.toList());
    }

    private static String excerpt(String text) {
        int start = Math.max(0, text.indexOf(MARK) - CONTEXT);
        return text.substring(start, Math.min(text.length(), start + 2 * CONTEXT));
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
        } else if (value instanceof StringReader) {
            texts.add(peek((StringReader) value));
        } else if (value instanceof CharSequence || value instanceof Number || value instanceof File
                || value instanceof Path || value instanceof URI || value instanceof URL) {
            texts.add(value.toString());
        }
    }

    private static String peek(StringReader reader) {
        char[] start = new char[CONTEXT * MAX_ENTRIES];
        try {
            reader.mark(0);
            int length = Math.max(0, reader.read(start));
            reader.reset();
            return new String(start, 0, length);
        } catch (IOException closed) {
            return "";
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
