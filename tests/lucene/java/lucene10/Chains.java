package oracle;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static oracle.JsonLines.*;

import com.google.gson.JsonObject;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.CharFilterFactory;
import org.apache.lucene.analysis.TokenFilterFactory;
import org.apache.lucene.analysis.TokenizerFactory;
import org.apache.lucene.analysis.core.StopAnalyzer;
import org.apache.lucene.analysis.custom.CustomAnalyzer;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.util.ClasspathResourceLoader;
import org.apache.lucene.util.ResourceLoader;

/** Builds analyzers from the definitions that chains.py writes. */
final class Chains {
  static Analyzer build(JsonObject chain) throws IOException, ReflectiveOperationException {
    if (has(chain, "class")) {
      var type = Class.forName("org.apache.lucene.analysis." + getString(chain, "class"));
      if (type == StopAnalyzer.class) return new StopAnalyzer(EnglishAnalyzer.ENGLISH_STOP_WORDS_SET);
      return (Analyzer) type.getConstructor().newInstance();
    }
    var builder = CustomAnalyzer.builder(new InlineFiles(chain.getAsJsonObject("files")));
    for (JsonObject charFilter : getObjects(chain, "char_filters")) {
      String name =
          findName(charFilter, CharFilterFactory.availableCharFilters(), CharFilterFactory::lookupClass);
      builder.addCharFilter(name, readParameters(charFilter));
    }
    JsonObject tokenizer = chain.getAsJsonObject("tokenizer");
    if (getString(tokenizer, "name").equalsIgnoreCase("quotation")) {
      builder.withTokenizer(Tutorial.QuotationTokenizerFactory.class, readParameters(tokenizer));
    } else {
      String name =
          findName(tokenizer, TokenizerFactory.availableTokenizers(), TokenizerFactory::lookupClass);
      builder.withTokenizer(name, readParameters(tokenizer));
    }
    for (JsonObject filter : getObjects(chain, "filters")) {
      String name =
          findName(filter, TokenFilterFactory.availableTokenFilters(), TokenFilterFactory::lookupClass);
      switch (name.toLowerCase()) {
        case "multiplexer" ->
            builder.addTokenFilter(MultiplexerFactory.class, readParameters(filter));
        case "quotation" -> builder.addTokenFilter(Tutorial.QuotationFilterFactory.class);
        case "dialoguepayload" ->
            builder.addTokenFilter(Tutorial.DialoguePayloadFilterFactory.class);
        default -> builder.addTokenFilter(name, readParameters(filter));
      }
    }
    return builder.build();
  }

  /** The name of a component, which may be given as a Solr class such as solr.StopFilterFactory. */
  private static String findName(
      JsonObject component, Set<String> names, Function<String, Class<?>> findClass) {
    String name = getString(component, "name");
    return names.stream()
        .filter(candidate -> name.equals("solr." + findClass.apply(candidate).getSimpleName()))
        .findAny()
        .orElse(name);
  }

  static Map<String, String> readParameters(JsonObject component) {
    var parameters = new HashMap<String, String>();
    component
        .getAsJsonObject("parameters")
        .asMap()
        .forEach((key, value) -> parameters.put(key, value.getAsString()));
    return parameters;
  }

  /** Serves the word lists and rule files that came with the chain, then those in Lucene's jars. */
  private record InlineFiles(JsonObject files) implements ResourceLoader {
    private static final ResourceLoader JARS =
        new ClasspathResourceLoader(Chains.class.getClassLoader());

    @Override
    public InputStream openResource(String name) throws IOException {
      var charset = name.endsWith(".bin") ? ISO_8859_1 : UTF_8; // one character for each byte
      return files.has(name)
          ? new ByteArrayInputStream(getString(files, name).getBytes(charset))
          : JARS.openResource(name);
    }

    @Override
    public <T> Class<? extends T> findClass(String name, Class<T> expected) {
      return JARS.findClass(name, expected);
    }
  }
}
