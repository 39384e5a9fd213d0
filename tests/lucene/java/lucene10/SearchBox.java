package oracle;

import static oracle.JsonLines.*;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.lucene.index.Term;
import org.apache.lucene.queryparser.simple.SimpleQueryParser;
import org.apache.lucene.search.*;
import org.apache.lucene.search.BooleanClause.Occur;

/**
 * Lucene's counterparts of the search-box queries. The text of a MultiMatchQuery must be distinct
 * terms, as they are indexed in every field, and its minimum_should_match a count or "100%".
 */
record SearchBox(JsonObject query, Map<String, Float> boosts) {
  static Query build(Schema schema, JsonObject query) {
    var boosts = new LinkedHashMap<String, Float>();
    for (JsonElement element : getList(query, "fields")) {
      var pair = element.getAsJsonArray();
      boosts.put(pair.get(0).getAsString(), pair.get(1).getAsFloat());
    }
    var box = new SearchBox(query, boosts);
    return switch (getString(query, "class")) {
      case "CombinedFieldQuery" -> box.combineFields(getString(query, "term"));
      case "MultiMatchQuery" -> box.buildMultiMatch();
      default -> box.parseSimpleSyntax(schema);
    };
  }

  private Query parseSimpleSyntax(Schema schema) {
    var parser = new SimpleQueryParser(schema.searchAnalyzer, boosts, getInteger(query, "flags"));
    parser.setDefaultOperator(getString(query, "operator").equals("AND") ? Occur.MUST : Occur.SHOULD);
    return parser.parse(getString(query, "text"));
  }

  private Query buildMultiMatch() {
    List<String> words = List.of(getString(query, "text").split(" "));
    Query matches =
        switch (getString(query, "mode")) {
          case "cross_fields" -> joinWords(words, this::blendFields, boosts);
          case "combined_fields" -> joinWords(words, this::combineFields, boosts);
          default -> chooseBestField(words);
        };
    float phraseBoost = getNumber(query, "phrase_boost");
    if (phraseBoost == 0 || words.size() < 2) return matches;
    var builder = new BooleanQuery.Builder().add(matches, Occur.MUST);
    boosts.forEach(
        (field, boost) -> {
          var phrase = new PhraseQuery(field, words.toArray(String[]::new));
          builder.add(new BoostQuery(phrase, boost * phraseBoost), Occur.SHOULD);
        });
    return builder.build();
  }

  private Query chooseBestField(List<String> words) {
    var disjuncts = new ArrayList<Query>();
    boosts.forEach(
        (field, boost) -> {
          Query matches = joinWords(words, word -> new TermQuery(new Term(field, word)), Map.of(field, 1f));
          disjuncts.add(new BoostQuery(matches, boost));
        });
    return new DisjunctionMaxQuery(disjuncts, getNumber(query, "tie_breaker"));
  }

  /** Returns the best of a word's exact match, and of its fuzzy and prefix matches in each field. */
  private Query addAlternatives(Query exact, String word, boolean isPrefix, Map<String, Float> fields) {
    String fuzziness = getString(query, "fuzziness");
    int length = word.codePointCount(0, word.length());
    int maxEdits = fuzziness.equals("auto") ? (length >= 6 ? 2 : length >= 3 ? 1 : 0) : Integer.parseInt(fuzziness);
    var disjuncts = new ArrayList<>(List.of(exact));
    fields.forEach(
        (field, boost) -> {
          var term = new Term(field, word);
          if (maxEdits > 0) disjuncts.add(new BoostQuery(new FuzzyQuery(term, maxEdits), boost / 2));
          if (isPrefix) disjuncts.add(new BoostQuery(new PrefixQuery(term), boost));
        });
    return disjuncts.size() == 1 ? exact : new DisjunctionMaxQuery(disjuncts, 0);
  }

  private Query joinWords(List<String> words, Function<String, Query> matchExactly, Map<String, Float> fields) {
    var clauses = new ArrayList<Query>();
    for (String word : words) {
      boolean isPrefix = query.get("prefix_last").getAsBoolean() && clauses.size() == words.size() - 1;
      clauses.add(addAlternatives(matchExactly.apply(word), word, isPrefix, fields));
    }
    String minimum = getString(query, "minimum_should_match");
    int count = Math.min(clauses.size(), minimum.equals("100%") ? clauses.size() : Integer.parseInt(minimum));
    var builder = new BooleanQuery.Builder().setMinimumNumberShouldMatch(count > 1 ? count : 0);
    for (Query clause : clauses) builder.add(clause, Occur.SHOULD);
    return builder.build();
  }

  private Query blendFields(String word) {
    var rewrite = new BlendedTermQuery.DisjunctionMaxRewrite(getNumber(query, "tie_breaker"));
    var builder = new BlendedTermQuery.Builder().setRewriteMethod(rewrite);
    boosts.forEach((field, boost) -> builder.add(new Term(field, word), boost));
    return builder.build();
  }

  private Query combineFields(String term) {
    var builder = new CombinedFieldQuery.Builder(term);
    boosts.forEach(builder::addField);
    return builder.build();
  }
}
