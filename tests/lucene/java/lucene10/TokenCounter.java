package oracle;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.util.function.ToIntBiFunction;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;

/** The loop that consumes the tokens of a timed analyzer. */
final class TokenCounter implements ToIntBiFunction<Analyzer, String> {
  /** Loads a new copy of this class, so that the JIT compiler inlines one chain into its loop. */
  @SuppressWarnings("unchecked")
  static ToIntBiFunction<Analyzer, String> loadCopy() throws Exception {
    try (var bytecode = TokenCounter.class.getResourceAsStream("TokenCounter.class")) {
      var copy = MethodHandles.lookup().defineHiddenClass(bytecode.readAllBytes(), true);
      return (ToIntBiFunction<Analyzer, String>)
          copy.lookupClass().getDeclaredConstructor().newInstance();
    }
  }

  @Override
  public int applyAsInt(Analyzer analyzer, String text) {
    int count = 0;
    try (TokenStream stream = analyzer.tokenStream("", text)) {
      stream.reset();
      while (stream.incrementToken()) count++;
      stream.end();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    return count;
  }
}
