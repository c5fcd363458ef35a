package kata.worker;

import java.lang.reflect.Field;
import java.util.Collections;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;

/** The standard library's sources of randomness, which would make a grade differ from run to run. */
final class Generators {
    private final Random mathGenerator, shuffleGenerator = new Random();
    private final Field threadSeedField = openField(Thread.class, "threadLocalRandomSeed");

    Generators() throws ReflectiveOperationException {
        mathGenerator = (Random) openField(Class.forName("java.lang.Math$RandomNumberGeneratorHolder"), "randomNumberGenerator").get(null);
        openField(Collections.class, "r").set(null, shuffleGenerator);
        fixIterationOrder();
    }

    static Field openField(Class<?> owner, String name) throws NoSuchFieldException {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    /** `Set.of` and `Map.of` iterate in an order that depends on constants drawn from the clock. */
    private static void fixIterationOrder() throws ReflectiveOperationException {
        Class<?> unsafeClass = Class.forName("jdk.internal.misc.Unsafe");
        Object unsafe = openField(unsafeClass, "theUnsafe").get(null);
        for (Field field : Class.forName("java.util.ImmutableCollections").getDeclaredFields()) {
            if (!field.getName().startsWith("SALT") && !field.getName().equals("REVERSE")) continue;
            Object base = unsafeClass.getDeclaredMethod("staticFieldBase", Field.class).invoke(unsafe, field);
            Object offset = unsafeClass.getDeclaredMethod("staticFieldOffset", Field.class).invoke(unsafe, field);
            Class<?> type = field.getType();
            String setter = type == long.class ? "putLong" : type == int.class ? "putInt" : "putBoolean";
            unsafeClass.getDeclaredMethod(setter, Object.class, long.class, type).invoke(unsafe, base, offset, type == boolean.class ? (Object) false : (Object) 0);
        }
    }

    /** Called before each load and each case, on the thread that runs it. */
    void seedGenerators() throws IllegalAccessException {
        mathGenerator.setSeed(0);
        shuffleGenerator.setSeed(1);
        ThreadLocalRandom.current();
        threadSeedField.setLong(Thread.currentThread(), 0);
    }
}
