package fixtrial;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;

/** One chain of look-ups and calls. */
final class Invocation {
    private final String module;
    private final StandIns standIns = new StandIns();
    private Object value;
    private boolean hasCalled;

    Invocation(String module) {
        this.module = module;
    }

    Object walk(List<?> steps) throws Exception {
        List<String> path = new ArrayList<>();
        for (Object step : steps) {
            Object arguments = Json.member(step, Json.member(step, "construct") == null ? "call" : "construct");
            if (arguments == null) {
                path.add((String) Json.member(step, "get"));
            } else {
                call(path, (List<?>) arguments);
                path.clear();
            }
        }
        return value;
    }

    /** The result, and what the calls wrote to their arguments. */
    Object answer() {
        List<Object> parts = new ArrayList<>(standIns.outputs);
        parts.add(0, value);
        return parts.size() == 1 ? value : parts;
    }

    private void call(List<String> path, List<?> given) throws Exception {
        if (path.isEmpty() || hasCalled && value == null) {
            throw new NoSuchMethodException("There is nothing to call");
        }
        String name = path.get(path.size() - 1);
        String signature = path.stream().filter(part -> part.startsWith("(")).findFirst().orElse("");
        String ownerName = path.get(0).equals(signature) ? name : path.get(0);
        Class<?> owner = hasCalled ? value.getClass() : Members.classesIn(module).stream()
                .filter(each -> each.getSimpleName().equals(ownerName))
                .findFirst()
                .orElseThrow(() -> new NoSuchMethodException(ownerName));
        Executable member = Members.overloads(owner, name, given.size()).stream()
                .filter(each -> Members.signatureOf(each).startsWith(signature))
                .findFirst()
                .orElseThrow(() -> new NoSuchMethodException(name + signature));
        member.setAccessible(true);
        Object[] arguments = new Object[given.size()];
        for (int at = 0; at < arguments.length; at++) {
            arguments[at] = standIns.revive(given.get(at), member.getParameterTypes()[at]);
        }
        value = member instanceof Method ? invoke((Method) member, owner, arguments) : ((Constructor<?>) member).newInstance(arguments);
        hasCalled = true;
    }

    /** What a method without a result did shows in its receiver. */
    private Object invoke(Method method, Class<?> owner, Object[] arguments) throws Exception {
        Object receiver = hasCalled || Modifier.isStatic(method.getModifiers()) ? value : standIns.receiverOf(owner);
        Object result = method.invoke(receiver, arguments);
        return method.getReturnType() == void.class ? receiver : result instanceof Future ? ((Future<?>) result).get() : result;
    }
}
