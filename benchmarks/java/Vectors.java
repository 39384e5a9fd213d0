package oracle;

import static oracle.JsonLines.*;

import com.google.gson.JsonObject;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.search.knn.KnnSearchStrategy;
import org.apache.lucene.store.FSDirectory;

/** Lucene's default HNSW format, in one segment, with no query cache. Matrices arrive as files of float32. */
final class Vectors {
  private static final String FIELD = "embedding";
  private static final int WARM_UP_DOCUMENTS = 3000;
  private static IndexSearcher searcher;
  private static volatile Object sink; // keeps the compiler from dropping the work

  /** Returns the CPU seconds of the one thread that indexes, in a warm JVM. */
  static Object buildIndex(JsonObject request) throws Exception {
    float[][] vectors = readMatrix(request);
    WarmUp.repeatUntilCompiled(() -> addDocuments(request, vectors, Math.min(WARM_UP_DOCUMENTS, vectors.length)));
    return addDocuments(request, vectors, vectors.length);
  }

  private static double addDocuments(JsonObject request, float[][] vectors, int count) throws IOException {
    List<String> tags = getStrings(request, "tags");
    var config =
        new IndexWriterConfig()
            .setOpenMode(IndexWriterConfig.OpenMode.CREATE)
            .setUseCompoundFile(false)
            .setMergePolicy(NoMergePolicy.INSTANCE)
            .setRAMBufferSizeMB(1900);
    var clock = ManagementFactory.getThreadMXBean();
    long start = clock.getCurrentThreadCpuTime();
    try (var writer = new IndexWriter(FSDirectory.open(Path.of(getString(request, "directory"))), config)) {
      for (int number = 0; number < count; number++) {
        var document = new Document();
        document.add(new StringField("id", "" + number, Field.Store.YES));
        for (String tag : tags.get(number).split(" ")) document.add(new StringField("tag", tag, Field.Store.NO));
        // The vectors have unit length, for which this is Lucene's fastest way to the cosine.
        document.add(new KnnFloatVectorField(FIELD, vectors[number], VectorSimilarityFunction.DOT_PRODUCT));
        writer.addDocument(document);
      }
    }
    return (clock.getCurrentThreadCpuTime() - start) / 1e9;
  }

  static Object openIndex(JsonObject request) throws IOException {
    var reader = DirectoryReader.open(FSDirectory.open(Path.of(getString(request, "directory"))));
    searcher = new IndexSearcher(reader);
    searcher.setQueryCache(null);
    return reader.leaves().size();
  }

  /** Returns the ids of each query's hits. */
  static Object collectResults(JsonObject request) throws IOException {
    var results = new ArrayList<int[]>();
    for (float[] target : readMatrix(request))
      results.add(Arrays.stream(search(request, target)).mapToInt(hit -> hit.doc).toArray());
    return results;
  }

  /** Returns each query's nanoseconds in one pass. */
  static Object timePass(JsonObject request) throws Exception {
    float[][] targets = readMatrix(request);
    if (getFlag(request, "warm_up")) WarmUp.repeatUntilCompiled(() -> timeQueries(request, targets));
    return timeQueries(request, targets);
  }

  private static long[] timeQueries(JsonObject request, float[][] targets) throws IOException {
    long[] nanoseconds = new long[targets.length];
    for (int i = 0; i < targets.length; i++) {
      long start = System.nanoTime();
      sink = search(request, targets[i]);
      nanoseconds[i] = System.nanoTime() - start;
    }
    return nanoseconds;
  }

  private static ScoreDoc[] search(JsonObject request, float[] target) throws IOException {
    Query filter = has(request, "tag") ? new TermQuery(new Term("tag", getString(request, "tag"))) : null;
    var strategy = new KnnSearchStrategy.Hnsw(getInteger(request, "filtered_search_threshold"));
    var query = new KnnFloatVectorQuery(FIELD, target, getInteger(request, "k"), filter, strategy);
    return searcher.search(query, getInteger(request, "limit")).scoreDocs;
  }

  private static float[][] readMatrix(JsonObject request) throws IOException {
    byte[] content = Files.readAllBytes(Path.of(getString(request, "matrix")));
    var values = ByteBuffer.wrap(content).order(ByteOrder.nativeOrder()).asFloatBuffer();
    int dimensions = getInteger(request, "dimensions");
    var matrix = new float[values.remaining() / dimensions][dimensions];
    for (float[] row : matrix) values.get(row);
    return matrix;
  }
}
