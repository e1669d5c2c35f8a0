package fixtrial;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The JDK has no JSON, and a library could clash with the project's. It reads only what the agent writes. */
final class Json {
    private static final Pattern TOKEN = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|[\\[\\]{}]|[^\\[\\]{}\",:\\s]++");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:u(\\w{4})|(.))");

    private Json() {}

    /** Takes each key and then its value. */
    static Map<String, Object> object(Object... members) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int at = 0; at < members.length; at += 2) {
            object.put((String) members[at], members[at + 1]);
        }
        return object;
    }

    /** Null for a value that is no object. */
    static Object member(Object value, String key) {
        return value instanceof Map ? ((Map<?, ?>) value).get(key) : null;
    }

    static Object parse(String text) {
        Matcher tokens = TOKEN.matcher(text);
        return tokens.find() ? valueAt(tokens) : null;
    }

    private static Object valueAt(Matcher tokens) {
        String token = tokens.group();
        if (token.equals("[") || token.equals("{")) {
            List<Object> items = new ArrayList<>();
            while (tokens.find() && !tokens.group().matches("[\\]}]")) {
                items.add(valueAt(tokens));
            }
            return token.equals("[") ? items : object(items.toArray());
        }
        if (token.startsWith("\"")) {
            return unescaped(token.substring(1, token.length() - 1));
        }
        if (token.matches("true|false")) {
            return Boolean.valueOf(token);
        }
        return token.equals("null") ? null : new BigDecimal(token);
    }

    private static String unescaped(String text) {
        StringBuffer plain = new StringBuffer();
        Matcher escape = ESCAPE.matcher(text);
        while (escape.find()) {
            char character = escape.group(1) != null
                    ? (char) Integer.parseInt(escape.group(1), 16)
                    : "\b\f\n\r\t\"\\/".charAt("bfnrt\"\\/".indexOf(escape.group(2)));
            escape.appendReplacement(plain, "");
            plain.append(character);
        }
        return escape.appendTail(plain).toString();
    }

    static String write(Object value) {
        if (value instanceof Map) {
            StringJoiner members = new StringJoiner(",", "{", "}");
            ((Map<?, ?>) value).forEach((key, member) -> members.add(write(key) + ":" + write(member)));
            return members.toString();
        }
        if (value instanceof Collection) {
            StringJoiner items = new StringJoiner(",", "[", "]");
            ((Collection<?>) value).forEach(item -> items.add(write(item)));
            return items.toString();
        }
        if (!(value instanceof String)) {
            return String.valueOf(value);
        }
        StringBuilder json = new StringBuilder("\"");
        for (char character : ((String) value).toCharArray()) {
            boolean plain = character >= ' ' && character != '"' && character != '\\';
            json.append(plain ? String.valueOf(character) : String.format("\\u%04x", (int) character));
        }
        return json.append('"').toString();
    }
}
