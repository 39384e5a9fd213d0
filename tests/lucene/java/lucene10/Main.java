package oracle;

import static java.util.Map.entry;
import static oracle.JsonLines.*;

import com.google.gson.JsonObject;
import java.io.IOException;
import java.util.Map;
import org.apache.lucene.util.automaton.CharacterRunAutomaton;
import org.apache.lucene.util.automaton.Operations;
import org.apache.lucene.util.automaton.RegExp;

/** Lucene 10, as tests/lucene/client.py calls it. */
public final class Main {
  static final Map<String, Operation> OPERATIONS =
      Map.ofEntries(
          entry("analyze", Analysis::analyze),
          entry("normalize", Analysis::normalize),
          entry("prepare_analysis", AnalysisTimer::prepare),
          entry("time_analysis", AnalysisTimer::timePass),
          entry("collation_keys", Collation::computeKeys),
          entry("regexp", Main::matchRegexp),
          entry("score", Similarities::score),
          entry("index", Searching::create),
          entry("print", request -> Searching.of(request).print(request)),
          entry("search", request -> Searching.of(request).search(request)),
          entry("rrf", request -> Searching.of(request).fuseRanks(request)),
          entry("explain", request -> Searching.of(request).explain(request)),
          entry("matches", request -> Searching.of(request).findMatches(request)),
          entry("groups", Results::searchGroups),
          entry("drill_sideways", Results::drillSideways),
          entry("count_paths", Results::countPaths),
          entry("field_statistics", Results::computeStatistics),
          entry("facets", request -> Searching.of(request).countFacets(request)),
          entry("statistics", request -> Searching.of(request).getStatistics(request)),
          entry("suggest", request -> Searching.of(request).suggest(request)));

  private static Object matchRegexp(JsonObject request) {
    var automaton = new RegExp(getString(request, "pattern")).toAutomaton();
    var matcher =
        new CharacterRunAutomaton(
            Operations.determinize(automaton, Operations.DEFAULT_DETERMINIZE_WORK_LIMIT));
    return getStrings(request, "texts").stream().map(matcher::run).toList();
  }

  public static void main(String[] arguments) throws IOException {
    serve(OPERATIONS);
  }
}
