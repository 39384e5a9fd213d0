package oracle;

import static oracle.JsonLines.*;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.AnalyzerWrapper;
import org.apache.lucene.analysis.FilteringTokenFilter;
import org.apache.lucene.analysis.core.KeywordAnalyzer;
import org.apache.lucene.analysis.miscellaneous.PerFieldAnalyzerWrapper;
import org.apache.lucene.analysis.tokenattributes.PayloadAttribute;
import org.apache.lucene.document.*;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.VectorSimilarityFunction;
import org.apache.lucene.search.*;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.NumericUtils;

/**
 * An index's fields. `body.dialogue` and `body.narration` are fields of their own, at the positions
 * of `body`.
 */
final class Schema {
  /**
   * `type` is text, keyword, id (a keyword with no column), long, double or point. `source` is its key in
   * a document.
   */
  record Definition(
      String name,
      String source,
      String type,
      boolean stored,
      boolean multiValued,
      boolean omitNorms,
      int gap) {}

  final Analyzer indexAnalyzer;
  final Analyzer searchAnalyzer;
  private final Map<String, Definition> fields = new LinkedHashMap<>();
  private final FieldType text = new FieldType(TextField.TYPE_NOT_STORED);
  private final FieldType textWithoutNorms;

  Schema(JsonObject request) throws Exception {
    var indexing = new HashMap<String, Analyzer>();
    var searching = new HashMap<String, Analyzer>();
    for (JsonObject field : getObjects(request, "fields")) {
      String name = getString(field, "name");
      fields.put(
          name,
          new Definition(
              name,
              getString(field, "source"),
              getString(field, "type"),
              getFlag(field, "stored"),
              getFlag(field, "multi_valued"),
              getFlag(field, "omit_norms"),
              getInteger(field, "gap")));
      if (has(field, "analyzer"))
        indexing.put(name, Chains.build(field.getAsJsonObject("analyzer")));
      if (has(field, "search_analyzer"))
        searching.put(name, Chains.build(field.getAsJsonObject("search_analyzer")));
    }
    indexAnalyzer = new PartsAnalyzer(new PerFieldAnalyzerWrapper(new KeywordAnalyzer(), indexing));
    searchAnalyzer = new PerFieldAnalyzerWrapper(new KeywordAnalyzer(), searching);
    if (getFlag(request, "offsets"))
      text.setIndexOptions(IndexOptions.DOCS_AND_FREQS_AND_POSITIONS_AND_OFFSETS);
    textWithoutNorms = new FieldType(text);
    textWithoutNorms.setOmitNorms(true);
  }

  boolean isDouble(String field) {
    return fields.get(field).type.equals("double");
  }

  Document buildDocument(JsonObject values) {
    var document = new Document();
    for (Definition field : fields.values()) {
      if (!has(values, field.source)) continue;
      JsonElement value = values.get(field.source);
      for (JsonElement element : value.isJsonArray() ? value.getAsJsonArray() : List.of(value))
        add(document, field, element);
    }
    return document;
  }

  private void add(Document document, Definition field, JsonElement value) {
    String name = field.name;
    FieldType text = field.omitNorms ? textWithoutNorms : this.text;
    switch (field.type) {
      case "text" ->
          document.add(
              value.isJsonObject()
                  ? new Field(name, new ReplayedTokenStream(value.getAsJsonObject()), text)
                  : new Field(name, value.getAsString(), text));
      case "id" -> document.add(new StringField(name, value.getAsString(), Field.Store.NO));
      case "keyword" -> document.add(new KeywordField(name, value.getAsString(), Field.Store.NO));
      case "long" -> {
        long number = value.getAsLong();
        document.add(new LongPoint(name, number));
        document.add(
            field.multiValued
                ? new SortedNumericDocValuesField(name, number)
                : new NumericDocValuesField(name, number));
      }
      case "double" -> {
        double number = value.getAsDouble();
        document.add(new DoublePoint(name, number));
        document.add(
            field.multiValued
                ? new SortedNumericDocValuesField(name, NumericUtils.doubleToSortableLong(number))
                : new DoubleDocValuesField(name, number));
      }
      case "point" -> {
        String[] degrees = value.getAsString().split(",");
        double latitude = Double.parseDouble(degrees[0]), longitude = Double.parseDouble(degrees[1]);
        document.add(new LatLonPoint(name, latitude, longitude));
        document.add(new LatLonDocValuesField(name, latitude, longitude));
      }
      case "EUCLIDEAN", "DOT_PRODUCT", "COSINE", "MAXIMUM_INNER_PRODUCT" -> {
        float[] vector = getVector(value.getAsJsonObject(), "vector");
        document.add(new KnnFloatVectorField(name, vector, VectorSimilarityFunction.valueOf(field.type)));
      }
      default -> throw new IllegalArgumentException("unknown type " + field.type);
    }
    if (field.stored) document.add(new StoredField(name, value.getAsString()));
  }

  /**
   * A key such as `-year`. Documents without a value come last; of several values, the first in
   * order counts.
   */
  SortField getSortField(String key) {
    boolean reverse = key.startsWith("-");
    String name = reverse ? key.substring(1) : key;
    if (name.equals("_score")) return new SortField(null, SortField.Type.SCORE, reverse);
    if (name.startsWith("geodist(")) {
      String[] parts = name.split("[(,)]");
      return LatLonDocValuesField.newDistanceSort(
          parts[1], Double.parseDouble(parts[2]), Double.parseDouble(parts[3]));
    }
    Definition field = fields.get(name);
    if (field.type.equals("keyword")) {
      return reverse
          ? new SortedSetSortField(name, true, SortedSetSelector.Type.MAX, SortField.STRING_FIRST)
          : new SortedSetSortField(name, false, SortedSetSelector.Type.MIN, SortField.STRING_LAST);
    }
    var type = isDouble(name) ? SortField.Type.DOUBLE : SortField.Type.LONG;
    Object last = reverse ? Long.MIN_VALUE : Long.MAX_VALUE;
    if (isDouble(name)) last = reverse ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
    if (!field.multiValued) return new SortField(name, type, reverse, last);
    var selector = reverse ? SortedNumericSelector.Type.MAX : SortedNumericSelector.Type.MIN;
    return new SortedNumericSortField(name, type, reverse, selector, last);
  }

  static float[] getVector(JsonObject object, String key) {
    List<JsonElement> numbers = getList(object, key);
    float[] vector = new float[numbers.size()];
    for (int i = 0; i < vector.length; i++) vector[i] = numbers.get(i).getAsFloat();
    return vector;
  }

  /** With `mayUseDocValues`, Lucene chooses the faster of its two forms of the query. */
  static Query buildGeoQuery(JsonObject query, boolean mayUseDocValues) {
    String field = getString(query, "field");
    ToDoubleFunction<String> get = key -> query.get(key).getAsDouble();
    Query points, docValues;
    if (has(query, "radius_meters")) {
      double latitude = get.applyAsDouble("latitude"), longitude = get.applyAsDouble("longitude");
      double radius = get.applyAsDouble("radius_meters");
      points = LatLonPoint.newDistanceQuery(field, latitude, longitude, radius);
      docValues = LatLonDocValuesField.newSlowDistanceQuery(field, latitude, longitude, radius);
    } else {
      double south = get.applyAsDouble("min_latitude"), north = get.applyAsDouble("max_latitude");
      double west = get.applyAsDouble("min_longitude"), east = get.applyAsDouble("max_longitude");
      points = LatLonPoint.newBoxQuery(field, south, north, west, east);
      docValues = LatLonDocValuesField.newSlowBoxQuery(field, south, north, west, east);
    }
    return mayUseDocValues ? new IndexOrDocValuesQuery(points, docValues) : points;
  }

  /** Keeps only the spoken tokens in `*.dialogue`, and only the others in `*.narration`. */
  private final class PartsAnalyzer extends AnalyzerWrapper {
    private final Analyzer whole;

    PartsAnalyzer(Analyzer whole) {
      super(PER_FIELD_REUSE_STRATEGY);
      this.whole = whole;
    }

    @Override
    protected Analyzer getWrappedAnalyzer(String field) {
      return whole;
    }

    @Override
    protected TokenStreamComponents wrapComponents(String field, TokenStreamComponents components) {
      if (field.equals(fields.get(field).source)) return components;
      BytesRef expected = field.endsWith(".dialogue") ? Tutorial.SPOKEN : Tutorial.NARRATED;
      return new TokenStreamComponents(
          components.getSource(),
          new FilteringTokenFilter(components.getTokenStream()) {
            private final PayloadAttribute payload = addAttribute(PayloadAttribute.class);

            @Override
            protected boolean accept() {
              return expected.equals(payload.getPayload());
            }
          });
    }

    @Override
    public int getPositionIncrementGap(String field) {
      return fields.get(field).gap;
    }
  }
}
