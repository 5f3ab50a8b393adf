import java.io.IOException;
import java.util.ArrayList;
import org.eclipse.rdf4j.query.QueryLanguage;
import org.eclipse.rdf4j.query.impl.EmptyBindingSet;
import org.eclipse.rdf4j.query.parser.QueryParserUtil;
import org.eclipse.rdf4j.query.resultio.sparqljson.SPARQLResultsJSONWriter;
import org.eclipse.rdf4j.repository.sparql.federation.SPARQLServiceResolver;
import org.eclipse.rdf4j.sail.memory.MemoryStore;

/** RDF4J's own evaluation of SERVICE, which is not FedX, with its defaults, over an empty store. */
final class Rdf4j {
    public static void main(String[] args) throws IOException {
        var store = new MemoryStore();
        store.setFederatedServiceResolver(new SPARQLServiceResolver());
        store.init();
        Resident.serve((query, limit, onRow, out) -> {
            var plan = QueryParserUtil.parseTupleQuery(QueryLanguage.SPARQL, query, null).getTupleExpr();
            try (var connection = store.getConnection();
                    var rows = connection.evaluate(plan, null, EmptyBindingSet.getInstance(), false)) {
                if (rows.hasNext()) {
                    onRow.run();
                }
                var writer = new SPARQLResultsJSONWriter(out);
                writer.startQueryResult(new ArrayList<>(plan.getBindingNames()));
                while (rows.hasNext()) {
                    writer.handleSolution(rows.next());
                }
                writer.endQueryResult();
            }
        });
    }
}
