package oracle;

import static oracle.JsonLines.*;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import org.apache.lucene.analysis.payloads.PayloadHelper;
import org.apache.lucene.document.DoublePoint;
import org.apache.lucene.document.LongPoint;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.index.Term;
import org.apache.lucene.queries.function.FunctionScoreQuery;
import org.apache.lucene.queries.intervals.*;
import org.apache.lucene.queries.mlt.MoreLikeThisQuery;
import org.apache.lucene.queries.payloads.*;
import org.apache.lucene.queries.spans.*;
import org.apache.lucene.queryparser.classic.*;
import org.apache.lucene.search.*;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.util.BytesRef;

/** Builds Lucene's query from the class name and the fields of a lucenepy query. */
record Queries(Schema schema, boolean rangesMayUseDocValues) {
  /**
   * One byte is the dialogue flag and four are a float. A token without a payload counts 1, as in
   * Lucene's own.
   */
  private static final PayloadDecoder DECODER =
      bytes ->
          bytes == null
              ? 1
              : bytes.length == 4
                  ? PayloadHelper.decodeFloat(bytes.bytes, bytes.offset)
                  : bytes.bytes[bytes.offset];

  Query build(JsonElement definition) {
    JsonObject query = definition.getAsJsonObject();
    String field = getString(query, "field");
    return switch (getString(query, "class")) {
      case "Parsed" -> parse(query);
      case "CombinedFieldQuery", "MultiMatchQuery", "SimpleParsed" -> SearchBox.build(schema, query);
      case "TermQuery" -> new TermQuery(buildTerm(query, "term"));
      case "BooleanQuery" -> buildBoolean(query);
      case "BoostQuery" -> new BoostQuery(build(query.get("query")), getNumber(query, "boost"));
      case "ConstantScoreQuery" -> new ConstantScoreQuery(build(query.get("query")));
      case "DisjunctionMaxQuery" ->
          new DisjunctionMaxQuery(
              getList(query, "disjuncts").stream().map(this::build).toList(),
              getNumber(query, "tie_breaker"));
      case "SynonymQuery" -> {
        var builder = new SynonymQuery.Builder(field);
        for (String term : getStrings(query, "terms")) builder.addTerm(new Term(field, term));
        yield builder.build();
      }
      case "MatchAllDocsQuery" -> MatchAllDocsQuery.INSTANCE;
      case "MatchNoDocsQuery" -> new MatchNoDocsQuery(getString(query, "reason"));
      case "FieldExistsQuery" -> new FieldExistsQuery(field);
      case "PointRangeQuery" -> buildPointRange(query, field);
      case "DecayQuery" -> DecaySource.buildQuery(query, build(query.get("query")), schema.isDouble(field));
      case "LatLonPointDistanceQuery", "LatLonPointBoxQuery" ->
          Schema.buildGeoQuery(query, rangesMayUseDocValues);
      case "KnnFloatVectorQuery", "FloatVectorSimilarityQuery" -> {
        float[] target = Schema.getVector(query, "target");
        Query filter = has(query, "filter") ? build(query.get("filter")) : null;
        yield has(query, "k")
            ? new KnnFloatVectorQuery(field, target, getInteger(query, "k"), filter)
            : new FloatVectorSimilarityQuery.Adaptive(
                field, target, getNumber(query, "result_similarity"), 1, filter);
      }
      case "FunctionScoreQuery" -> {
        var values =
            schema.isDouble(field)
                ? DoubleValuesSource.fromDoubleField(field)
                : DoubleValuesSource.fromLongField(field);
        Query inner = build(query.get("query"));
        yield getFlag(query, "multiply")
            ? FunctionScoreQuery.boostByValue(inner, values)
            : new FunctionScoreQuery(inner, values);
      }
      case "PhraseQuery" -> {
        var builder = new PhraseQuery.Builder().setSlop(getInteger(query, "slop"));
        List<String> terms = getStrings(query, "terms");
        for (int i = 0; i < terms.size(); i++)
          builder.add(new Term(field, terms.get(i)), getPosition(query, i));
        yield builder.build();
      }
      case "MultiPhraseQuery" -> {
        var builder = new MultiPhraseQuery.Builder().setSlop(getInteger(query, "slop"));
        List<JsonElement> slots = getList(query, "terms");
        for (int i = 0; i < slots.size(); i++) {
          var terms =
              slots.get(i).getAsJsonArray().asList().stream()
                  .map(term -> new Term(field, term.getAsString()));
          builder.add(terms.toArray(Term[]::new), getPosition(query, i));
        }
        yield builder.build();
      }
      case "SpanTermQuery" -> new SpanTermQuery(buildTerm(query, "term"));
      case "SpanNearQuery" ->
          new SpanNearQuery(buildSpans(query), getInteger(query, "slop"), getFlag(query, "in_order"));
      case "SpanOrQuery" -> new SpanOrQuery(buildSpans(query));
      case "SpanNotQuery" ->
          new SpanNotQuery(
              buildSpan(query, "include"),
              buildSpan(query, "exclude"),
              getInteger(query, "pre"),
              getInteger(query, "post"));
      case "SpanFirstQuery" -> new SpanFirstQuery(buildSpan(query, "query"), getInteger(query, "end"));
      case "SpanWithinQuery" -> new SpanWithinQuery(buildSpan(query, "big"), buildSpan(query, "little"));
      case "SpanContainingQuery" ->
          new SpanContainingQuery(buildSpan(query, "big"), buildSpan(query, "little"));
      case "SpanPositionRangeQuery" ->
          new SpanPositionRangeQuery(
              buildSpan(query, "query"), getInteger(query, "start"), getInteger(query, "end"));
      case "FieldMaskingSpanQuery" -> new FieldMaskingSpanQuery(buildSpan(query, "query"), field);
      case "SpanMultiTermQueryWrapper" ->
          new SpanMultiTermQueryWrapper<>((MultiTermQuery) build(query.get("query")));
      case "IntervalQuery" -> {
        IntervalsSource source = buildSource(query.get("source"));
        yield has(query, "exp")
            ? new IntervalQuery(field, source, getNumber(query, "pivot"), getNumber(query, "exp"))
            : new IntervalQuery(field, source, getNumber(query, "pivot"));
      }
      case "PayloadScoreQuery" -> buildPayloadScore(buildSpan(query, "query"), query);
      case "PayloadTermQuery" -> buildPayloadScore(new SpanTermQuery(buildTerm(query, "term")), query);
      case "SpanPayloadCheckQuery" ->
          new SpanPayloadCheckQuery(
              buildSpan(query, "query"),
              getList(query, "payloads").stream()
                  .map(hex -> hex.isJsonNull() ? null : ReplayedTokenStream.parseHex(hex.getAsString()))
                  .toList());
      case "PrefixQuery" -> new PrefixQuery(buildTerm(query, "prefix"));
      case "WildcardQuery" -> new WildcardQuery(buildTerm(query, "pattern"));
      case "RegexpQuery" -> new RegexpQuery(buildTerm(query, "pattern"));
      case "TermRangeQuery" ->
          TermRangeQuery.newStringRange(
              field,
              getString(query, "lower"),
              getString(query, "upper"),
              getFlag(query, "include_lower"),
              getFlag(query, "include_upper"));
      case "TermInSetQuery" ->
          new TermInSetQuery(field, getStrings(query, "terms").stream().map(BytesRef::new).toList());
      case "FuzzyQuery" ->
          new FuzzyQuery(
              buildTerm(query, "term"),
              getInteger(query, "max_edits"),
              getInteger(query, "prefix_length"),
              getInteger(query, "max_expansions"),
              getFlag(query, "transpositions"));
      case "MoreLikeThisQuery" -> buildMoreLikeThis(query);
      default -> throw new IllegalArgumentException("unknown query " + query);
    };
  }

  /** Repeats the calls that built our source, so that Lucene does its own rewriting. */
  private static IntervalsSource buildSource(JsonElement definition) {
    List<JsonElement> arguments = getList(definition.getAsJsonObject(), "arguments");
    IntervalsSource[] sources =
        arguments.stream()
            .filter(JsonElement::isJsonObject)
            .map(Queries::buildSource)
            .toArray(IntervalsSource[]::new);
    IntUnaryOperator integer = index -> arguments.get(index).getAsInt();
    IntFunction<Boolean> flag = index -> arguments.get(index).getAsBoolean();
    IntFunction<String> text = index -> arguments.get(index).getAsString();
    IntFunction<BytesRef> bytes =
        index -> arguments.get(index).isJsonNull() ? null : new BytesRef(text.apply(index));
    return switch (getString(definition.getAsJsonObject(), "function")) {
      case "term" -> Intervals.term(text.apply(0));
      case "prefix" -> Intervals.prefix(bytes.apply(0), integer.applyAsInt(1));
      case "wildcard" -> Intervals.wildcard(bytes.apply(0), integer.applyAsInt(1));
      case "regexp" -> Intervals.regexp(bytes.apply(0), integer.applyAsInt(1));
      case "range" ->
          Intervals.range(
              bytes.apply(0), bytes.apply(1), flag.apply(2), flag.apply(3), integer.applyAsInt(4));
      case "fuzzy_term" ->
          Intervals.fuzzyTerm(
              text.apply(0),
              integer.applyAsInt(1),
              integer.applyAsInt(2),
              flag.apply(3),
              integer.applyAsInt(4));
      case "no_intervals" -> Intervals.noIntervals(text.apply(0));
      case "phrase" -> Intervals.phrase(sources);
      case "ordered" -> Intervals.ordered(sources);
      case "unordered" -> Intervals.unordered(sources);
      case "unordered_no_overlaps" -> Intervals.unorderedNoOverlaps(sources[0], sources[1]);
      case "or_" -> Intervals.or(flag.apply(sources.length), sources);
      case "at_least" -> Intervals.atLeast(integer.applyAsInt(0), sources);
      case "max_gaps" -> Intervals.maxgaps(integer.applyAsInt(0), sources[0]);
      case "max_width" -> Intervals.maxwidth(integer.applyAsInt(0), sources[0]);
      case "extend" -> Intervals.extend(sources[0], integer.applyAsInt(1), integer.applyAsInt(2));
      case "fix_field" -> Intervals.fixField(text.apply(0), sources[0]);
      case "containing" -> Intervals.containing(sources[0], sources[1]);
      case "not_containing" -> Intervals.notContaining(sources[0], sources[1]);
      case "contained_by" -> Intervals.containedBy(sources[0], sources[1]);
      case "not_contained_by" -> Intervals.notContainedBy(sources[0], sources[1]);
      case "overlapping" -> Intervals.overlapping(sources[0], sources[1]);
      case "non_overlapping" -> Intervals.nonOverlapping(sources[0], sources[1]);
      case "within" -> Intervals.within(sources[0], integer.applyAsInt(1), sources[1]);
      case "not_within" -> Intervals.notWithin(sources[0], integer.applyAsInt(1), sources[1]);
      case "before" -> Intervals.before(sources[0], sources[1]);
      case "after" -> Intervals.after(sources[0], sources[1]);
      default -> throw new IllegalArgumentException("unknown interval source " + definition);
    };
  }

  private Query buildBoolean(JsonObject query) {
    var builder =
        new BooleanQuery.Builder()
            .setMinimumNumberShouldMatch(getInteger(query, "minimum_should_match"));
    for (JsonElement clause : getList(query, "clauses")) {
      var pair = clause.getAsJsonArray();
      builder.add(
          build(pair.get(1)), Occur.valueOf(pair.get(0).getAsString().toUpperCase(Locale.ROOT)));
    }
    return addMatchAll(builder.build());
  }

  /** Makes purely negative groups match everything else, where we differ from Lucene on purpose. */
  private static Query addMatchAll(Query query) {
    if (query instanceof BoostQuery boosted)
      return new BoostQuery(addMatchAll(boosted.getQuery()), boosted.getBoost());
    if (!(query instanceof BooleanQuery group) || group.clauses().isEmpty()) return query;
    var builder =
        new BooleanQuery.Builder().setMinimumNumberShouldMatch(group.getMinimumNumberShouldMatch());
    for (BooleanClause clause : group) builder.add(addMatchAll(clause.query()), clause.occur());
    if (group.clauses().stream().allMatch(BooleanClause::isProhibited))
      builder.add(MatchAllDocsQuery.INSTANCE, Occur.FILTER);
    return builder.build();
  }

  /** The bounds arrive inclusive and never open. */
  private Query buildPointRange(JsonObject query, String field) {
    JsonElement lower = query.get("lower"), upper = query.get("upper");
    if (schema.isDouble(field))
      return DoublePoint.newRangeQuery(field, lower.getAsDouble(), upper.getAsDouble());
    Query points = LongPoint.newRangeQuery(field, lower.getAsLong(), upper.getAsLong());
    if (!rangesMayUseDocValues) return points;
    return new IndexOrDocValuesQuery(
        points,
        NumericDocValuesField.newSlowRangeQuery(field, lower.getAsLong(), upper.getAsLong()));
  }

  private Query buildMoreLikeThis(JsonObject query) {
    String[] fields = getStrings(query, "fields").toArray(String[]::new);
    var like =
        new MoreLikeThisQuery(getString(query, "text"), fields, schema.searchAnalyzer, fields[0]);
    like.setMinTermFrequency(getInteger(query, "min_term_freq"));
    like.setMinDocFreq(getInteger(query, "min_doc_freq"));
    like.setMaxQueryTerms(getInteger(query, "max_query_terms"));
    like.setPercentTermsToMatch(getNumber(query, "percent_terms_to_match"));
    return like;
  }

  private static Query buildPayloadScore(SpanQuery span, JsonObject query) {
    PayloadFunction function =
        switch (getString(query.getAsJsonObject("function"), "class")) {
          case "AveragePayloadFunction" -> new AveragePayloadFunction();
          case "MinPayloadFunction" -> new MinPayloadFunction();
          case "MaxPayloadFunction" -> new MaxPayloadFunction();
          case "SumPayloadFunction" -> new SumPayloadFunction();
          default -> throw new IllegalArgumentException("unknown payload function in " + query);
        };
    return new PayloadScoreQuery(span, function, DECODER, getFlag(query, "include_span_score"));
  }

  /** One default field without a boost takes QueryParser; anything else, MultiFieldQueryParser. */
  private Query parse(JsonObject query) {
    var boosts = new HashMap<String, Float>();
    JsonObject defaults = query.getAsJsonObject("fields");
    for (String field : defaults.keySet()) {
      if (getNumber(defaults, field) != 1) boosts.put(field, getNumber(defaults, field));
    }
    String[] fields = defaults.keySet().toArray(String[]::new);
    QueryParser parser =
        fields.length == 1 && boosts.isEmpty()
            ? new QueryParser(fields[0], schema.searchAnalyzer)
            : new MultiFieldQueryParser(fields, schema.searchAnalyzer, boosts);
    parser.setDefaultOperator(
        QueryParser.Operator.valueOf(getString(query, "operator").toUpperCase(Locale.ROOT)));
    parser.setAllowLeadingWildcard(true);
    parser.setSplitOnWhitespace(getFlag(query, "split_on_whitespace"));
    parser.setAutoGeneratePhraseQueries(getFlag(query, "auto_generate_phrase_queries"));
    try {
      Query parsed = parser.parse(getString(query, "text"));
      return getFlag(query, "as_parsed") ? parsed : addMatchAll(parsed);
    } catch (ParseException error) {
      throw new IllegalArgumentException(error.getMessage());
    }
  }

  private static Term buildTerm(JsonObject query, String key) {
    return new Term(getString(query, "field"), getString(query, key));
  }

  private static int getPosition(JsonObject query, int index) {
    return has(query, "positions") ? getList(query, "positions").get(index).getAsInt() : index;
  }

  private SpanQuery buildSpan(JsonObject query, String key) {
    return (SpanQuery) build(query.get(key));
  }

  private SpanQuery[] buildSpans(JsonObject query) {
    return getList(query, "clauses").stream().map(this::build).toArray(SpanQuery[]::new);
  }
}
