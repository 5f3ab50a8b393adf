import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** Runs an engine as a resident process; bench/resident.go describes the exchange. */
final class Resident {
    interface Engine {
        /** Writes the answer as SPARQL JSON, and calls onRow as soon as it has a row. */
        void answer(String query, Duration limit, Runnable onRow, OutputStream out) throws Exception;
    }

    private static long firstRowAt;

    static void serve(Engine engine) throws IOException {
        var tasks = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String line; (line = tasks.readLine()) != null; System.out.flush()) {
            String[] task = line.split(" ", 2);
            String query = Files.readString(Path.of(task[1]));
            var results = new ByteArrayOutputStream();
            long start = System.nanoTime();
            firstRowAt = start;
            try {
                engine.answer(query, Duration.ofMillis(Long.parseLong(task[0])), () -> firstRowAt = System.nanoTime(), results);
                long total = System.nanoTime() - start;
                System.out.println(total + " " + (firstRowAt - start) + " " + results.size());
                results.writeTo(System.out);
            } catch (Exception e) {
                System.out.println("error " + e.toString().replaceAll("\\s+", " "));
            }
        }
        System.exit(0);
    }
}
