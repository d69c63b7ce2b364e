package shop.core;

import shop.needle;

/** A cart, with a needle. */
@Entity(name = "needle")
public class Cart<T> extends Base<T> implements Sized, Named {
    public static final int LIMIT = 10;
    @Column private int width = 1, height;

    Cart(int size) {}

    /** Adds. */
    @Override
    protected <U> void add(final List<T> lines, int sizes[], String... rest) throws Full {
        int local = needle("needle");
        run(new Runnable() {
            public void run() {}
        });
    }

    static {
        run(new Runnable() {
            public void hidden() {}
        });
    }

    interface Sized extends Thing {
        int MIN = 0, MAX = 9;
        int size();
    }

    enum Color {
        RED(1) {
            int shade() { return 0; }
        },
        GREEN(2);

        Color(int code) {}
    }

    record Point(@Positive int x, int y) implements Sized {
        Point {}
    }

    @interface Marker {
        String value() default "";
    }
}
