import java.io.IOException;
import java.util.ArrayList;
import org.eclipse.rdf4j.query.QueryLanguage;
import org.eclipse.rdf4j.query.algebra.evaluation.federation.FederatedService;
import org.eclipse.rdf4j.query.impl.EmptyBindingSet;
import org.eclipse.rdf4j.query.parser.QueryParserUtil;
import org.eclipse.rdf4j.query.resultio.sparqljson.SPARQLResultsJSONWriter;
import org.eclipse.rdf4j.repository.sparql.federation.SPARQLFederatedService;
import org.eclipse.rdf4j.repository.sparql.federation.SPARQLServiceResolver;
import org.eclipse.rdf4j.sail.memory.MemoryStore;

/** RDF4J's own evaluation of SERVICE, which is not FedX, over an empty store. */
final class Rdf4j {
    /** Rows in one request of a bound join. The default of 15 would cost it more round trips. */
    private static final int BLOCK_SIZE = 100;

    public static void main(String[] args) throws IOException {
        var store = new MemoryStore();
        store.setFederatedServiceResolver(new SPARQLServiceResolver() {
            @Override
            protected FederatedService createService(String address) {
                var service = new SPARQLFederatedService(address, getHttpClientSessionManager());
                service.setBoundJoinBlockSize(BLOCK_SIZE);
                return service;
            }
        });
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
