package fixtrial;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.w3c.dom.Document;
import org.w3c.dom.ls.DOMImplementationLS;

/** Writes a result as JSON can hold it. What differs from run to run, such as a lock or a thread, is left out. */
final class Plain {
    private static final int MAX_DEPTH = 6;
    private static final int MAX_ENTRIES = 100;
    private static final Class<?>[] TEXTS = {
        CharSequence.class, Character.class, Number.class, Boolean.class, Enum.class, File.class, Path.class, URI.class,
        URL.class, StringWriter.class, ByteArrayOutputStream.class,
    };
    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

    Object of(Object value, int depth) throws IOException, IllegalAccessException {
        if (value == null || Proxy.isProxyClass(value.getClass())) {
            return null;
        }
        if (Stream.of(TEXTS).anyMatch(type -> type.isInstance(value))) {
            return value.toString();
        }
        if (depth > MAX_DEPTH) {
            return Json.object("$fixtrial", "cut");
        }
        if (value instanceof byte[] || value instanceof InputStream) {
            return new String(value instanceof byte[] ? (byte[]) value : Values.readAll((InputStream) value), StandardCharsets.UTF_8);
        }
        if (value instanceof Document) {
            return ((DOMImplementationLS) ((Document) value).getImplementation()).createLSSerializer().writeToString((Document) value);
        }
        if (value instanceof Optional) {
            return of(((Optional<?>) value).orElse(null), depth);
        }
        if (!seen.add(value)) {
            return null;
        }
        if (value instanceof Object[] || value instanceof Collection) {
            return itemsOf(value instanceof Collection ? ((Collection<?>) value).toArray() : (Object[]) value, depth);
        }
        Map<String, Object> members = new TreeMap<>();
        for (Map.Entry<?, ?> entry : (value instanceof Map ? (Map<?, ?>) value : fieldsOf(value)).entrySet()) {
            Object member = of(entry.getValue(), depth + 1);
            // An empty field says nothing, and the fix may add or drop one.
            if (member != null) {
                members.put(Json.write(of(entry.getKey(), MAX_DEPTH)).replace("\"", ""), member);
            }
        }
        return members.isEmpty() ? null : members;
    }

    /** Of a long list, the start and the length. */
    private List<Object> itemsOf(Object[] all, int depth) throws IOException, IllegalAccessException {
        List<Object> items = new ArrayList<>();
        for (int at = 0; at < all.length && at < MAX_ENTRIES; at++) {
            items.add(of(all[at], depth + 1));
        }
        if (all.length > MAX_ENTRIES) {
            items.add(Json.object("$fixtrial", "cut", "more", all.length - MAX_ENTRIES));
        }
        return items;
    }

    private static Map<String, Object> fieldsOf(Object value) throws IllegalAccessException {
        Map<String, Object> fields = new TreeMap<>();
        for (Class<?> type = value.getClass(); type != null && !Values.isOfJdk(type); type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
                    field.setAccessible(true);
                    fields.put(field.getName(), field.get(value));
                }
            }
        }
        return fields;
    }
}
