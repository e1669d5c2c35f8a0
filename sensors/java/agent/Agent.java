package fixtrial;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassVisitor;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/** Has the JDK's watched methods call the hook first. It uses the JDK's own copy of ASM. */
public final class Agent implements ClassFileTransformer {
    private static final String SEE = "(Ljava/lang/String;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)V";
    /** The newest that this JDK's copy has, since an older one refuses newer classes. */
    private static final int API = Arrays.stream(Opcodes.class.getFields())
            .filter(field -> field.getName().matches("ASM\\d"))
            .mapToInt(field -> Integer.parseInt(field.getName().substring(3)) << 16)
            .max()
            .getAsInt();
    private final Map<String, String> watched = Effects.watched();
    private final Set<String> changed = new HashSet<>();

    public static void premain(String options, Instrumentation instrumentation) throws Exception {
        Agent agent = new Agent();
        instrumentation.addTransformer(agent, true);
        for (String name : agent.watched.keySet()) {
            instrumentation.retransformClasses(Class.forName(name));
            // The JVM ignores a transformer's errors, and a sensor that is blind must not run.
            if (!agent.changed.contains(name)) {
                throw new IllegalStateException("The sensor cannot watch " + name + " in this JDK");
            }
        }
        Effects.watch();
    }

    @Override
    public byte[] transform(ClassLoader loader, String path, Class<?> loaded, ProtectionDomain domain, byte[] bytes) {
        String methods = loaded == null ? null : watched.get(loaded.getName());
        if (methods == null) {
            return null;
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        new ClassReader(bytes).accept(new ClassVisitor(API, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
                MethodVisitor method = super.visitMethod(access, name, descriptor, signature, thrown);
                boolean isWatched = name.matches(methods) && (access & Opcodes.ACC_STATIC) == 0;
                return isWatched ? withHook(method, loaded.getSimpleName() + "." + name, descriptor) : method;
            }
        }, 0);
        byte[] hooked = writer.toByteArray();
        changed.add(loaded.getName());
        return hooked;
    }

    /** The hook gets the receiver, and the first two arguments where those are objects, arrays or of the type int. */
    private static MethodVisitor withHook(MethodVisitor method, String name, String descriptor) {
        return new MethodVisitor(API, method) {
            @Override
            public void visitCode() {
                super.visitCode();
                visitLdcInsn(name);
                visitVarInsn(Opcodes.ALOAD, 0);
                Type[] parameters = Type.getArgumentTypes(descriptor);
                for (int at = 0, slot = 1; at < 2; at++) {
                    Type type = at < parameters.length ? parameters[at] : Type.VOID_TYPE;
                    if (type.getSort() == Type.OBJECT || type.getSort() == Type.ARRAY) {
                        visitVarInsn(Opcodes.ALOAD, slot);
                    } else if (type.getSort() == Type.INT) {
                        visitVarInsn(Opcodes.ILOAD, slot);
                        visitMethodInsn(Opcodes.INVOKESTATIC, "java/lang/Integer", "valueOf", "(I)Ljava/lang/Integer;", false);
                    } else {
                        visitInsn(Opcodes.ACONST_NULL);
                    }
                    slot += type.getSize();
                }
                visitMethodInsn(Opcodes.INVOKESTATIC, "fixtrial/hook/Hook", "see", SEE, false);
            }
        };
    }
}
