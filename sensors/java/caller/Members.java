package fixtrial;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** The classes near a line, and what can be called on them. */
final class Members {
    /** For each class: its `file`, its `name`, whether it is `public`, and the `words` of each method. */
    private static List<?> listed;

    private Members() {}

    static void read(String file) throws IOException {
        listed = (List<?>) Json.parse(new String(Files.readAllBytes(Paths.get(file)), StandardCharsets.UTF_8));
    }

    /** The classes of one file, or with `.` those that other projects can use. */
    static List<Class<?>> classesIn(String module) {
        List<Class<?>> classes = new ArrayList<>();
        for (Object entry : listed) {
            if (module.equals(Json.member(entry, "file")) || module.equals(".") && (Boolean) Json.member(entry, "public")) {
                try {
                    classes.add(Class.forName((String) Json.member(entry, "name"), false, Members.class.getClassLoader()));
                } catch (ClassNotFoundException notCompiled) {
                    // Nothing that the line needs uses it.
                }
            }
        }
        return classes;
    }

    static List<Object> callablesIn(String module) {
        List<Object> callables = new ArrayList<>();
        boolean isInside = !module.equals(".");
        for (Class<?> owner : classesIn(module)) {
            for (Executable member : membersOf(owner)) {
                boolean needsReceiver = !(member instanceof Constructor) && !Modifier.isStatic(member.getModifiers());
                if (isInside || !needsReceiver && Modifier.isPublic(member.getModifiers())) {
                    List<String> path = new ArrayList<>();
                    if (!(member instanceof Constructor)) {
                        path.add(owner.getSimpleName());
                    }
                    if (needsReceiver) {
                        path.add("prototype");
                    }
                    callables.add(describe(owner, member, path));
                }
            }
        }
        return callables;
    }

    static List<Object> callablesOf(Class<?> result) {
        return membersOf(result).stream()
                .filter(member -> !(member instanceof Constructor) && Modifier.isPublic(member.getModifiers()))
                .filter(member -> !Modifier.isStatic(member.getModifiers()))
                .map(member -> describe(result, member, new ArrayList<>()))
                .collect(Collectors.toList());
    }

    /** Its own constructors and methods, and those that it inherits from outside the JDK, in an order that repeats. */
    static List<Executable> membersOf(Class<?> owner) {
        List<Executable> members = new ArrayList<>(Arrays.asList(owner.getDeclaredMethods()));
        Arrays.stream(owner.getMethods()).filter(method -> method.getDeclaringClass() != owner).forEach(members::add);
        if (!Modifier.isAbstract(owner.getModifiers()) && !owner.isEnum()) {
            members.addAll(Arrays.asList(owner.getDeclaredConstructors()));
        }
        members.removeIf(member -> member.isSynthetic() || Values.isOfJdk(member.getDeclaringClass()));
        members.sort(Comparator.comparing(Executable::getParameterCount).thenComparing(Executable::toString));
        return members;
    }

    static String nameOf(Executable member) {
        return member instanceof Constructor ? member.getDeclaringClass().getSimpleName() : member.getName();
    }

    /** Tells overloads apart, as in `(String, int)`. */
    static String signatureOf(Executable member) {
        return Arrays.stream(member.getParameterTypes()).map(Class::getSimpleName).collect(Collectors.joining(", ", "(", ")"));
    }

    static List<Executable> overloads(Class<?> owner, String name, int arity) {
        return membersOf(owner).stream()
                .filter(member -> nameOf(member).equals(name) && member.getParameterCount() == arity)
                .collect(Collectors.toList());
    }

    private static Object describe(Class<?> owner, Executable member, List<String> path) {
        if (overloads(owner, nameOf(member), member.getParameterCount()).size() > 1) {
            path.add(signatureOf(member));
        }
        path.add(nameOf(member));
        List<Object> parameters = new ArrayList<>();
        for (Parameter parameter : member.getParameters()) {
            parameters.add(Json.object("name", parameter.getName(), "hint", Values.hintFor(parameter.getType())));
        }
        return Json.object(
                "steps", path.stream().map(name -> Json.object("get", name)).collect(Collectors.toList()),
                "source", wordsOf(member) + " " + member.getParameterCount(),
                "isClass", member instanceof Constructor,
                "parameters", parameters);
    }

    private static Object wordsOf(Executable member) {
        return listed.stream()
                .filter(entry -> member.getDeclaringClass().getName().equals(Json.member(entry, "name")))
                .map(entry -> String.valueOf(Json.member(Json.member(entry, "words"), nameOf(member))))
                .collect(Collectors.joining());
    }
}
