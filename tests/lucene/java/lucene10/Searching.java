package oracle;

import static oracle.JsonLines.*;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.util.*;
import org.apache.lucene.facet.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.search.similarities.BM25Similarity;
import org.apache.lucene.search.spell.DirectSpellChecker;
import org.apache.lucene.search.spell.SuggestMode;
import org.apache.lucene.store.ByteBuffersDirectory;

/** An index in memory, numbered in the order of its documents, and the operations on it. */
final class Searching {
  private static final List<Searching> INDEXES = new ArrayList<>();
  final Schema schema;
  final IndexReader reader;

  private Searching(JsonObject request) throws Exception {
    schema = new Schema(request);
    var directory = new ByteBuffersDirectory();
    var config =
        new IndexWriterConfig(schema.indexAnalyzer)
            .setSimilarity(new BM25Similarity(!getFlag(request, "count_overlaps")))
            .setMergePolicy(NoMergePolicy.INSTANCE)
            .setRAMBufferSizeMB(256);
    try (var writer = new IndexWriter(directory, config)) {
      for (JsonElement segment : getList(request, "segments")) {
        for (JsonElement document : segment.getAsJsonArray())
          writer.addDocument(schema.buildDocument(document.getAsJsonObject()));
        writer.commit();
      }
    }
    reader = DirectoryReader.open(directory);
  }

  static Object create(JsonObject request) throws Exception {
    INDEXES.add(new Searching(request));
    return INDEXES.size() - 1;
  }

  static Searching of(JsonObject request) {
    return INDEXES.get(getInteger(request, "index"));
  }

  Object print(JsonObject request) throws Exception {
    Query query =
        getFlag(request, "rewritten") ? createSearcher(request).rewrite(buildQuery(request)) : buildQuery(request);
    return query.toString(getString(request, "default_field"));
  }

  Object search(JsonObject request) throws Exception {
    IndexSearcher searcher = createSearcher(request);
    Query query = buildQuery(request);
    int limit = getInteger(request, "limit");
    var keys = getStrings(request, "sort").stream().map(schema::getSortField).toArray(SortField[]::new);
    Sort sort = keys.length == 0 ? null : new Sort(keys);
    ScoreDoc after = null;
    if (has(request, "after")) { // the rank of the last hit of the page before
      int rank = getInteger(request, "after");
      after = collectTopDocs(searcher, query, sort, null, rank + 1)[rank];
    }
    var hits =
        Arrays.stream(collectTopDocs(searcher, query, sort, after, limit))
            .map(hit -> List.of(hit.doc, (double) hit.score));
    return Map.of("total", searcher.count(query), "hits", hits.toList());
  }

  /** TopDocs.rrf of the top `window_size` of each clause of a boolean query. */
  Object fuseRanks(JsonObject request) throws Exception {
    var windows = new ArrayList<TopDocs>();
    for (BooleanClause clause : (BooleanQuery) buildQuery(request))
      windows.add(createSearcher(request).search(clause.query(), getInteger(request, "window_size")));
    TopDocs fused = TopDocs.rrf(reader.maxDoc(), getInteger(request, "rank_constant"), windows.toArray(TopDocs[]::new));
    return Arrays.stream(fused.scoreDocs).map(hit -> List.of(hit.doc, (double) hit.score)).toList();
  }

  private static ScoreDoc[] collectTopDocs(
      IndexSearcher searcher, Query query, Sort sort, ScoreDoc after, int limit)
      throws IOException {
    return (sort == null
            ? searcher.searchAfter(after, query, limit)
            : searcher.searchAfter(after, query, limit, sort, true))
        .scoreDocs;
  }

  Object explain(JsonObject request) throws Exception {
    var trees = new ArrayList<Object>();
    for (JsonElement doc : getList(request, "docs"))
      trees.add(serializeExplanation(createSearcher(request).explain(buildQuery(request), doc.getAsInt())));
    return trees;
  }

  static Object serializeExplanation(Explanation node) {
    var details = Arrays.stream(node.getDetails()).map(Searching::serializeExplanation).toList();
    return List.of(
        node.getValue().doubleValue(),
        node.getDescription(),
        node.isMatch(),
        details,
        node.getValue() + " = " + node.getDescription());
  }

  /** Each match in a field as [first position, last position, start offset, end offset]. */
  Object findMatches(JsonObject request) throws Exception {
    IndexSearcher searcher = createSearcher(request);
    Weight weight =
        searcher.createWeight(searcher.rewrite(buildQuery(request)), ScoreMode.COMPLETE_NO_SCORES, 1);
    int doc = getInteger(request, "doc");
    LeafReaderContext leaf = reader.leaves().get(ReaderUtil.subIndex(doc, reader.leaves()));
    Matches matches = weight.matches(leaf, doc - leaf.docBase);
    var result = new ArrayList<List<Integer>>();
    if (matches != null)
      collectMatches(matches.getMatches(getString(request, "field")), getFlag(request, "terms"), result);
    return result;
  }

  private static void collectMatches(MatchesIterator matches, boolean terms, List<List<Integer>> result)
      throws IOException {
    while (matches != null && matches.next()) {
      MatchesIterator inner = terms ? matches.getSubMatches() : null;
      if (inner != null) collectMatches(inner, true, result);
      else
        result.add(
            List.of(
                matches.startPosition(),
                matches.endPosition(),
                matches.startOffset(),
                matches.endOffset()));
    }
  }

  Object countFacets(JsonObject request) throws Exception {
    String field = getString(request, "field");
    FacetsCollector hits = createSearcher(request).search(buildQuery(request), new FacetsCollectorManager());
    var counts = new StringValueFacetCounts(new StringDocValuesReaderState(reader, field), hits);
    var top = counts.getTopChildren(getInteger(request, "limit"), field).labelValues;
    return Arrays.stream(top).map(element -> List.of(element.label, element.value)).toList();
  }

  Object getStatistics(JsonObject request) throws IOException {
    String field = getString(request, "field");
    var terms = new LinkedHashMap<String, List<Number>>();
    Terms dictionary = MultiTerms.getTerms(reader, field);
    TermsEnum cursor = dictionary == null ? TermsEnum.EMPTY : dictionary.iterator();
    while (cursor.next() != null)
      terms.put(cursor.term().utf8ToString(), List.of(cursor.docFreq(), cursor.totalTermFreq()));
    return Map.of(
        "max_doc",
        reader.maxDoc(),
        "doc_count",
        reader.getDocCount(field),
        "sum_total_term_freq",
        reader.getSumTotalTermFreq(field),
        "terms",
        terms);
  }

  Object suggest(JsonObject request) throws IOException {
    var checker = new DirectSpellChecker();
    if (has(request, "max_edits")) checker.setMaxEdits(getInteger(request, "max_edits"));
    if (has(request, "min_prefix")) checker.setMinPrefix(getInteger(request, "min_prefix"));
    if (has(request, "min_query_length"))
      checker.setMinQueryLength(getInteger(request, "min_query_length"));
    if (has(request, "max_query_frequency"))
      checker.setMaxQueryFrequency(getNumber(request, "max_query_frequency"));
    if (has(request, "accuracy")) checker.setAccuracy(getNumber(request, "accuracy"));
    var term = new Term(getString(request, "field"), getString(request, "term"));
    var words =
        checker.suggestSimilar(
            term, getInteger(request, "limit"), reader, SuggestMode.valueOf(getString(request, "mode")));
    return Arrays.stream(words)
        .map(word -> List.of(word.string, (double) word.score, word.freq))
        .toList();
  }

  Query buildQuery(JsonObject request) {
    return new Queries(schema, false).build(request.get("query"));
  }

  IndexSearcher createSearcher(JsonObject request) throws Exception {
    var searcher = new IndexSearcher(reader);
    searcher.setQueryCache(null);
    if (has(request, "similarity"))
      searcher.setSimilarity(Similarities.build(request.getAsJsonObject("similarity")));
    return searcher;
  }
}
