import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.apache.jena.riot.resultset.ResultSetLang;
import org.apache.jena.sparql.core.DatasetGraphFactory;
import org.apache.jena.sparql.exec.QueryExec;
import org.apache.jena.sparql.exec.RowSet;
import org.apache.jena.sparql.resultset.ResultsWriter;

/** Jena ARQ with its defaults, over an empty dataset. */
final class Jena {
    public static void main(String[] args) throws IOException {
        Resident.serve((query, limit, onRow, out) -> {
            try (QueryExec execution = QueryExec.dataset(DatasetGraphFactory.empty())
                    .query(query).timeout(limit.toMillis() + 1, TimeUnit.MILLISECONDS).build()) {
                RowSet rows = execution.select();
                if (rows.hasNext()) {
                    onRow.run();
                }
                ResultsWriter.create().lang(ResultSetLang.RS_JSON).write(out, rows);
            }
        });
    }
}
