package fixtrial;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Enumeration;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.WeakHashMap;

/** Writes down the requests of the project's tests. It uses reflection, since a project has at most one kind of server. */
final class Recorder {
    private static final Class<?> EXCHANGE = named("com.sun.net.httpserver.HttpExchange");
    private static final Class<?> SPRING = named("org.springframework.web.context.request.RequestContextHolder");
    private static final Set<Object> SEEN = Collections.newSetFromMap(new WeakHashMap<>());

    private Recorder() {}

    static synchronized void record(Object[] arguments) {
        try {
            for (Object argument : arguments) {
                if (EXCHANGE != null && EXCHANGE.isInstance(argument) && SEEN.add(argument)) {
                    recordExchange(argument);
                }
            }
            Object attributes = SPRING == null ? null : SPRING.getMethod("getRequestAttributes").invoke(null);
            if (attributes != null && SEEN.add(attributes)) {
                recordServletRequest(get(attributes, "getRequest"));
            }
        } catch (ReflectiveOperationException | IOException unknownServer) {
            // The search still has the docs and the routes in the source.
        }
    }

    private static void recordExchange(Object exchange) throws ReflectiveOperationException, IOException {
        InputStream in = (InputStream) EXCHANGE.getMethod("getRequestBody").invoke(exchange);
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        for (int next = in.read(); next >= 0; next = in.read()) {
            body.write(next);
        }
        EXCHANGE.getMethod("setStreams", InputStream.class, OutputStream.class)
                .invoke(exchange, new ByteArrayInputStream(body.toByteArray()), null);
        Map<String, String> headers = new TreeMap<>();
        ((Map<?, ?>) EXCHANGE.getMethod("getRequestHeaders").invoke(exchange))
                .forEach((name, values) -> headers.put(name.toString(), ((Iterable<?>) values).iterator().next().toString()));
        Object method = EXCHANGE.getMethod("getRequestMethod").invoke(exchange);
        note(method, EXCHANGE.getMethod("getRequestURI").invoke(exchange).toString(), headers, body.toByteArray());
    }

    private static void recordServletRequest(Object request) throws ReflectiveOperationException, IOException {
        Map<String, String> headers = new TreeMap<>();
        for (Object name : Collections.list((Enumeration<?>) get(request, "getHeaderNames"))) {
            headers.put(name.toString(), request.getClass().getMethod("getHeader", String.class).invoke(request, name).toString());
        }
        // A servlet reads the query and a form alike, and MockMvc keeps neither as text.
        StringJoiner query = new StringJoiner("&", "?", "");
        for (Map.Entry<?, ?> parameter : ((Map<?, ?>) get(request, "getParameterMap")).entrySet()) {
            for (String value : (String[]) parameter.getValue()) {
                query.add(parameter.getKey() + "=" + URLEncoder.encode(value, "UTF-8"));
            }
        }
        // Only a mock still has its body by the time that a controller runs.
        boolean isMock = request.getClass().getName().contains("Mock");
        boolean isForm = String.valueOf(get(request, "getContentType")).contains("urlencoded");
        byte[] body = isMock && !isForm ? (byte[]) get(request, "getContentAsByteArray") : null;
        note(get(request, "getMethod"), get(request, "getRequestURI") + query.toString(), headers, body == null ? new byte[0] : body);
    }

    private static void note(Object method, String url, Map<String, String> headers, byte[] body) {
        Map<String, String> named = new TreeMap<>();
        headers.forEach((name, value) -> named.put(name.toLowerCase(Locale.ROOT), value));
        // The reply is never seen, which status 0 says.
        Object reply = Json.object("status", 0, "headers", Json.object(), "text", "");
        Events.report("type", "exchange", "process", 0, "reply", reply, "method", method.toString(), "url", url,
                "headers", named, "body", new String(body, StandardCharsets.UTF_8));
    }

    private static Object get(Object owner, String getter) throws ReflectiveOperationException {
        return owner.getClass().getMethod(getter).invoke(owner);
    }

    private static Class<?> named(String name) {
        try {
            return Class.forName(name);
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }
}
