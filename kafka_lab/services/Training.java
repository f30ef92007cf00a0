/** Starts the application that its argument names, and ends at once, so that the JVM can list the classes loaded. */
public class Training {
    public static void main(String[] args) {
        try {
            Class.forName(args[0]).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
        } catch (ReflectiveOperationException error) {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
        Runtime.getRuntime().halt(0);
    }
}
