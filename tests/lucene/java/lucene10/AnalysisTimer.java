package oracle;

import static oracle.JsonLines.*;

import com.google.gson.JsonObject;
import java.lang.management.ManagementFactory;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.lucene.analysis.Analyzer;

/** Times one analyzer on one list of texts. */
final class AnalysisTimer {
  private static final long ROUND_MILLIS = 150;
  private static Runnable pass;

  /** Builds the analyzer, and runs it on the texts until it is compiled. */
  static Object prepare(JsonObject request) throws Exception {
    List<String> texts = getStrings(request, "texts");
    Analyzer analyzer = Chains.build(request.getAsJsonObject("chain"));
    var counter = TokenCounter.loadCopy();
    Iterator<String> endless = Stream.generate(() -> texts).flatMap(List::stream).iterator();
    WarmUp.repeatUntilCompiled(() -> counter.applyAsInt(analyzer, endless.next()), ROUND_MILLIS);
    pass = () -> texts.forEach(text -> counter.applyAsInt(analyzer, text));
    return true;
  }

  /** The CPU seconds of one pass over the prepared texts. */
  static Object timePass(JsonObject request) {
    var clock = ManagementFactory.getThreadMXBean();
    long start = clock.getCurrentThreadCpuTime();
    pass.run();
    return (clock.getCurrentThreadCpuTime() - start) / 1e9;
  }
}
