package fixtrial.hook;

import java.util.function.BiConsumer;

/** What the JDK's watched methods call. They see only the boot class path, so this class goes there. */
public final class Hook {
    public static volatile BiConsumer<String, Object[]> watcher = (method, values) -> {};

    private Hook() {}

    public static void see(String method, Object first, Object second, Object third) {
        watcher.accept(method, new Object[] {first, second, third});
    }
}
