import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * A JVM that waits to become a node: `Standby LOG MAIN_CLASS ARGUMENTS...`. LOG is what -Xlog:class+init wrote for an
 * earlier node. This initialises the same classes in the same order, which opens no port and none of the node's
 * data. It calls the main class when a byte arrives on standard input, and exits if that input ends first.
 *
 * <p>The lab's Java has no compiler, so scripts/make_standby.py makes Standby.class from this file.
 */
public class Standby {
    private static final String BEFORE_NAME = "Initializing '";

    public static void main(String[] arguments) throws Exception {
        for (String line : Files.readAllLines(Path.of(arguments[0]), StandardCharsets.ISO_8859_1)) {
            int start = line.indexOf(BEFORE_NAME) + BEFORE_NAME.length();
            int end = line.indexOf('\'', start);
            if (System.in.available() > 0) {
                break;
            }
            if (start >= BEFORE_NAME.length() && end > start) {
                try {
                    Class.forName(line.substring(start, end).replace('/', '.'));
                } catch (ClassNotFoundException generatedOrFromAnAgent) {
                    // Whatever made that class makes it again.
                } catch (LinkageError error) {
                    // The class could not be used in this JVM any more, so the node has to start in a new one.
                    Runtime.getRuntime().halt(1);
                }
            }
        }
        if (System.in.read() >= 0) {
            Object rest = Arrays.copyOfRange(arguments, 2, arguments.length);
            Class.forName(arguments[1]).getMethod("main", String[].class).invoke(null, rest);
        }
        System.exit(0);
    }
}
