package fixtrial;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.RSAKeyGenParameterSpec;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.WeakHashMap;
import javax.crypto.Cipher;
import javax.crypto.spec.PBEKeySpec;

/** Reports the hashes, ciphers, keys and random generators that the program uses. */
final class Crypto {
    /** Fewer rounds than this make a key derivation as quick to guess against as a plain hash. */
    private static final int MIN_ROUNDS = 10_000;

    private static final Map<Cipher, Object> MODES = Collections.synchronizedMap(new WeakHashMap<>());
    private static long action;
    private static long drawn;

    private Crypto() {}

    static void note(String method, Object receiver, Object given) {
        if (receiver instanceof SecureRandom) {
            notePrimitive("secure-random", false);
        } else if (receiver.getClass() == Random.class) {
            repeat((Random) receiver);
        } else if (receiver instanceof KeyPairGenerator) {
            noteConfigured("key", ((KeyPairGenerator) receiver).getAlgorithm(), bitsIn(given));
        } else if (receiver instanceof Cipher) {
            noteCipher((Cipher) receiver, method, given);
        } else if (given instanceof PBEKeySpec) {
            PBEKeySpec derivation = (PBEKeySpec) given;
            boolean isQuick = derivation.getIterationCount() < MIN_ROUNDS;
            notePrimitive(isQuick ? "quick-pbkdf2" : "slow-hash", holdsMark(derivation.getPassword()));
        } else if (receiver instanceof MessageDigest && holdsMark(given)) {
            notePrimitive(((MessageDigest) receiver).getAlgorithm(), true);
        }
    }

    private static void noteCipher(Cipher cipher, String method, Object given) {
        if (method.endsWith("init")) {
            MODES.put(cipher, given);
        } else if (Integer.valueOf(Cipher.ENCRYPT_MODE).equals(MODES.get(cipher))) {
            byte[] vector = cipher.getIV();
            notePrimitive(cipher.getAlgorithm(), holdsMark(given));
            noteConfigured("cipher", cipher.getAlgorithm(), vector == null ? "" : new BigInteger(1, vector));
        }
    }

    /** The ordinary generator gives the same numbers in every second action, so that whatever it alone decides repeats too. */
    private static synchronized void repeat(Random generator) {
        long current = Events.actions();
        drawn = current == action ? drawn + 1 : 0;
        action = current;
        // Neighbouring seeds start with nearly the same number.
        generator.setSeed(new SplittableRandom(drawn * 2 + action % 2).nextLong());
    }

    /** A curve has its size in its name, and the curves that are algorithms of their own are all large enough. */
    private static Object bitsIn(Object size) {
        if (size instanceof RSAKeyGenParameterSpec) {
            return ((RSAKeyGenParameterSpec) size).getKeysize();
        }
        if (size instanceof ECGenParameterSpec) {
            return ((ECGenParameterSpec) size).getName().replaceAll(".*?(\\d{3}).*", "$1");
        }
        return size instanceof Integer ? size : "unknown";
    }

    private static boolean holdsMark(Object data) {
        if (data instanceof ByteBuffer) {
            return holdsMark(StandardCharsets.ISO_8859_1.decode(((ByteBuffer) data).duplicate()).array());
        }
        if (data instanceof byte[]) {
            return holdsMark(ByteBuffer.wrap((byte[]) data));
        }
        return data instanceof char[] && new String((char[]) data).contains(Sensor.MARK);
    }

    private static void notePrimitive(String name, boolean marked) {
        if (Events.mayReport("crypto", Events.PER_KIND)) {
            Events.report("type", "crypto", "primitive", name.toLowerCase(Locale.ROOT), "marked", marked);
        }
    }

    private static void noteConfigured(String what, String subject, Object value) {
        if (Events.mayReport("configured", Events.PER_KIND)) {
            Events.report("type", "configured", "what", what, "subject", subject.toLowerCase(Locale.ROOT), "value", value.toString());
        }
    }
}
