package fixtrial;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.math.BigDecimal;
import java.net.URI;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.ZipFile;
import java.util.zip.ZipInputStream;

/** Makes the values that an input can spell out: texts, numbers, files and streams. */
final class Values {
    interface Maker {
        Object make(Object given) throws Exception;
    }

    static final Map<Class<?>, Maker> MAKERS = new HashMap<>();
    private static final Map<Class<?>, String> HINTS = new HashMap<>();
    private static final String AGENT_FOLDER = System.getenv("FIXTRIAL_AGENT_FOLDER");
    /** The year of the time that the agent gives a marker. */
    private static final String PLANTED = "2001-";

    static {
        add("text", Values::textOf, String.class, CharSequence.class, Object.class);
        add("text", given -> new File(textOf(given)), File.class);
        add("text", given -> Paths.get(textOf(given)), Path.class);
        add("text", given -> new URI(textOf(given)), URI.class);
        add("text", given -> new URL(textOf(given)), URL.class);
        add("text", given -> textOf(given).charAt(0), char.class, Character.class);
        add("bytes", Values::bytesOf, byte[].class);
        add("bytes", given -> new ByteArrayInputStream(bytesOf(given)), InputStream.class);
        add("bytes", given -> new ZipInputStream(new ByteArrayInputStream(bytesOf(given))), ZipInputStream.class);
        add("bytes", given -> new ZipFile(written("argument", bytesOf(given))), ZipFile.class);
        add("bytes", given -> new StringReader(new String(bytesOf(given), StandardCharsets.UTF_8)), Reader.class);
        add("flag", Boolean.TRUE::equals, boolean.class, Boolean.class);
        add("number", given -> new BigDecimal(textOf(given)).byteValueExact(), byte.class, Byte.class);
        add("number", given -> new BigDecimal(textOf(given)).shortValueExact(), short.class, Short.class);
        add("number", given -> new BigDecimal(textOf(given)).intValueExact(), int.class, Integer.class);
        add("number", given -> new BigDecimal(textOf(given)).longValueExact(), long.class, Long.class);
        add("number", given -> Float.valueOf(textOf(given)), float.class, Float.class);
        add("number", given -> Double.valueOf(textOf(given)), double.class, Double.class);
    }

    private Values() {}

    private static void add(String hint, Maker maker, Class<?>... types) {
        for (Class<?> type : types) {
            MAKERS.put(type, maker);
            HINTS.put(type, hint);
        }
    }

    static String hintFor(Class<?> type) {
        boolean isList = type.isArray() || isOfJdk(type) && type.isInterface() && Collection.class.isAssignableFrom(type);
        return HINTS.getOrDefault(type, isList ? "list" : "object");
    }

    static boolean isOfJdk(Class<?> type) {
        return type.getClassLoader() != Values.class.getClassLoader();
    }

    /** Gives the path of a file or of the sample folder, which it makes. */
    private static String textOf(Object given) throws IOException {
        Object special = Json.member(given, "$fixtrial");
        if ("file".equals(special)) {
            return written((String) Json.member(given, "name"), bytesOf(given));
        }
        if ("folder".equals(special)) {
            return sampleFolder();
        }
        if (special != null) {
            return new String(bytesOf(given), StandardCharsets.UTF_8);
        }
        return given instanceof String ? (String) given : Json.write(given);
    }

    private static byte[] bytesOf(Object given) throws IOException {
        Object special = Json.member(given, "$fixtrial");
        if ("file".equals(special)) {
            return bytesOf(Json.member(given, "content"));
        }
        if ("bytes".equals(special)) {
            return Base64.getDecoder().decode((String) Json.member(given, "base64"));
        }
        return (special == null ? textOf(given) : String.valueOf(Json.member(given, "text"))).getBytes(StandardCharsets.UTF_8);
    }

    static byte[] readAll(InputStream in) throws IOException {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        byte[] part = new byte[8192];
        for (int length = in.read(part); length >= 0; length = in.read(part)) {
            all.write(part, 0, length);
        }
        return all.toByteArray();
    }

    private static String written(String name, byte[] content) throws IOException {
        return Files.write(Paths.get(AGENT_FOLDER, "tmp", name), content).toString();
    }

    private static String sampleFolder() throws IOException {
        Path folder = Paths.get(AGENT_FOLDER, "samples", "served");
        Files.createDirectories(folder);
        clear(folder);
        Files.createDirectories(folder.resolve("folder"));
        for (String file : new String[] {"sample.txt", "folder/inner.txt"}) {
            Files.write(folder.resolve(file), ("Text of " + file + "\n").getBytes(StandardCharsets.UTF_8));
        }
        return folder.toString();
    }

    /** Removes all but the markers that were planted in it. */
    private static void clear(Path path) throws IOException {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            for (File entry : path.toFile().listFiles()) {
                clear(entry.toPath());
            }
        } else if (Files.getLastModifiedTime(path, LinkOption.NOFOLLOW_LINKS).toString().startsWith(PLANTED)) {
            return;
        }
        path.toFile().delete();
    }
}
