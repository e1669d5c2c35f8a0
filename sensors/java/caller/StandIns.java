package fixtrial;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.Proxy;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Makes a value of any type, from what the input gives under its name and under the names of its parts. */
final class StandIns {
    private static final int MAX_DEPTH = 4;
    /** What the code was given to write to. */
    final List<Object> outputs = new ArrayList<>();

    /** A driver that takes every address, and gets its turn when no real one connects. */
    static void replaceDatabases() throws SQLException {
        DriverManager.registerDriver((Driver) new StandIns().proxy(Driver.class, "database", null));
    }

    Object revive(Object given, Class<?> type) throws Exception {
        Object special = Json.member(given, "$fixtrial");
        if ("stand-in".equals(special)) {
            String name = (String) Json.member(given, "name");
            // Otherwise the search would take an object that has no named parts for a text.
            if (Values.hintFor(type).equals("object")) {
                Events.ask(name, "call");
            }
            return make(type, name, 0);
        }
        if (given == null || "undefined".equals(special)) {
            return Array.get(Array.newInstance(type, 1), 0);
        }
        if (Values.MAKERS.containsKey(type)) {
            return Effects.unsensed(() -> Values.MAKERS.get(type).make(given));
        }
        List<?> items = given instanceof List ? (List<?>) given : Collections.singletonList(given);
        if (type.isArray()) {
            Object array = Array.newInstance(type.getComponentType(), items.size());
            for (int at = 0; at < items.size(); at++) {
                Array.set(array, at, revive(items.get(at), type.getComponentType()));
            }
            return array;
        }
        return !Values.hintFor(type).equals("list") ? given : type == Set.class ? new LinkedHashSet<>(items) : items;
    }

    /** Fills the empty fields too, as a framework that injects them would. */
    Object receiverOf(Class<?> owner) throws Exception {
        Object receiver = make(owner, "this", 0);
        if (receiver == null) {
            throw new NoSuchMethodException("No constructor of " + owner.getSimpleName() + " works");
        }
        for (Field field : owner.getDeclaredFields()) {
            field.setAccessible(true);
            if (!Modifier.isStatic(field.getModifiers()) && field.get(receiver) == null) {
                field.set(receiver, make(field.getType(), "this." + field.getName(), 1));
            }
        }
        return receiver;
    }

    private Object make(Class<?> type, String name, int depth) throws Exception {
        String hint = Values.hintFor(type);
        if (!hint.equals("object")) {
            Object given = Events.ask(name, hint.equals("flag") ? "call" : hint.equals("number") ? "read" : hint.equals("list") ? "list" : "text");
            boolean fits = given != null && (!hint.equals("number") || given instanceof Number);
            return revive(fits ? given : hint.equals("list") ? new ArrayList<>() : hint.equals("number") ? 1 : null, type);
        }
        if (type.isEnum()) {
            return type.getEnumConstants()[0];
        }
        if (type == Optional.class) {
            return Optional.empty();
        }
        if (type.isAssignableFrom(HashMap.class)) {
            return new HashMap<>();
        }
        if (type == OutputStream.class || type.isAssignableFrom(PrintWriter.class)) {
            Object output = type == OutputStream.class ? new ByteArrayOutputStream() : new StringWriter();
            outputs.add(output);
            return type == PrintWriter.class ? new PrintWriter((StringWriter) output) : output;
        }
        return type.isInterface() ? proxy(type, name, null) : depth < MAX_DEPTH ? constructed(type, name, depth) : null;
    }

    /** By the first of its constructors and factories that works, those with the fewest parameters first. */
    private Object constructed(Class<?> type, String name, int depth) {
        for (Executable member : Members.membersOf(type)) {
            boolean isFactory = Modifier.isStatic(member.getModifiers()) && ((Method) member).getReturnType() == type;
            try {
                if (isFactory || member instanceof Constructor) {
                    List<Object> arguments = new ArrayList<>();
                    for (Parameter parameter : member.getParameters()) {
                        arguments.add(make(parameter.getType(), name + "." + parameter.getName(), depth + 1));
                    }
                    member.setAccessible(true);
                    return isFactory
                            ? ((Method) member).invoke(null, arguments.toArray())
                            : ((Constructor<?>) member).newInstance(arguments.toArray());
                }
            } catch (Exception | LinkageError failed) {
                // The next one may need less.
            }
        }
        return null;
    }

    /** `prepared` is the text of the statement that it stands for, if it is one. */
    private Object proxy(Class<?> type, String name, String prepared) {
        List<String> bound = new ArrayList<>();
        return Proxy.newProxyInstance(StandIns.class.getClassLoader(), new Class<?>[] {type}, (self, method, given) -> {
            if (method.getDeclaringClass() == Object.class) {
                return method.getName().equals("equals") ? self == given[0] : method.invoke(name);
            }
            Object[] arguments = given == null ? new Object[0] : given;
            String member = name + "." + method.getName();
            String text = arguments.length > 0 && arguments[0] instanceof String ? (String) arguments[0] : prepared;
            if (!type.getName().startsWith("java.sql.")) {
                note("import", "name", name);
                note("stand-in", "name", member, "given", new Plain().of(arguments, 1));
            } else if (method.getName().startsWith("prepare")) {
                return proxy(method.getReturnType(), member + "()", text);
            } else if (method.getName().startsWith("set") && arguments.length > 1) {
                bound.add(String.valueOf(arguments[1]));
            } else if (method.getName().matches("execute\\w*|addBatch") && text != null) {
                note("sql", "driver", "jdbc", "text", text, "values", bound);
            }
            return method.getReturnType() == void.class ? null : make(method.getReturnType(), member + "()", 1);
        });
    }

    private static void note(String type, Object... members) {
        List<Object> event = new ArrayList<>();
        Collections.addAll(event, "type", type);
        Collections.addAll(event, members);
        if (Events.mayReport(type, Events.PER_KIND)) {
            Events.report(event.toArray());
        }
    }
}
