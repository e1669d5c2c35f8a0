package fixtrial;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A loopback server through which the oracle calls a project's methods. */
public final class Caller {
    private static final int PATIENCE_SECONDS = 3;

    private Caller() {}

    /** The argument is the file that lists the project's classes. */
    public static void main(String[] arguments) throws Exception {
        Members.read(arguments[0]);
        StandIns.replaceDatabases();
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", Caller::respond);
        server.start();
    }

    private static void respond(HttpExchange exchange) throws IOException {
        Object call = Json.parse(new String(Values.readAll(exchange.getRequestBody()), StandardCharsets.UTF_8));
        Events.beginAction();
        String purpose = exchange.getRequestHeaders().getFirst("X-Fixtrial-Call");
        byte[] body = Json.write(answer(call, purpose)).getBytes(StandardCharsets.UTF_8);
        exchange.sendResponseHeaders(200, body.length);
        exchange.getResponseBody().write(body);
        exchange.close();
    }

    private static Map<String, Object> answer(Object call, String purpose) {
        Map<String, Object> result = Json.object(
                "ending", "returned", "value", null, "error", "", "writable", false, "callables", Collections.emptyList());
        FutureTask<Object> task = new FutureTask<>(() -> run(call, "describe".equals(purpose), result));
        new Thread(task).start();
        try {
            task.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (TimeoutException | InterruptedException late) {
            task.cancel(true);
            result.putAll(Json.object("ending", "threw", "error", "The call did not return", "unsettled", true));
        } catch (ExecutionException failure) {
            Throwable cause = failure.getCause();
            result.put("ending", cause instanceof NoSuchMethodException ? "missing" : "threw");
            result.put("error", String.valueOf(cause instanceof InvocationTargetException ? cause.getCause() : cause));
        }
        return result;
    }

    private static Object run(Object call, boolean describes, Map<String, Object> result) throws Exception {
        String module = (String) Json.member(call, "module");
        List<?> steps = (List<?>) Json.member(call, "steps");
        if (steps == null || Json.member(call, "unexported") != null) {
            throw new NoSuchMethodException("Only the members of classes can be called");
        }
        if (steps.isEmpty()) {
            return result.put("callables", Members.callablesIn(module));
        }
        Invocation invocation = new Invocation(module);
        Object value = invocation.walk(steps);
        if (describes && value != null) {
            result.put("callables", Members.callablesOf(value.getClass()));
        }
        return result.put("value", new Plain().of(invocation.answer(), 0));
    }
}
