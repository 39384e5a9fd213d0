package oracle;

import java.io.IOException;
import java.util.HashMap;

/** The tests' Lucene program, with the operations that time indexing and searching. */
public final class Benchmark {
  private static TimedSearches searches;

  public static void main(String[] arguments) throws IOException {
    var operations = new HashMap<>(Main.OPERATIONS);
    operations.put("time_indexing", Indexing::timeIndexing);
    operations.put("build", Indexing::buildSegments);
    operations.put("build_documents", Indexing::buildDocuments);
    operations.put(
        "open",
        request -> {
          if (searches != null) searches.close();
          searches = new TimedSearches(request);
          return true;
        });
    operations.put("answers", request -> searches.collectResults(request));
    operations.put("warm_up", request -> searches.warmUp(request));
    operations.put("passes", request -> searches.timePasses(request));
    operations.put("time_batch", request -> searches.timeBatch(request));
    operations.put("build_vectors", Vectors::buildIndex);
    operations.put("open_vectors", Vectors::openIndex);
    operations.put("search_vectors", Vectors::collectResults);
    operations.put("time_vectors", Vectors::timePass);
    JsonLines.serve(operations);
  }
}
