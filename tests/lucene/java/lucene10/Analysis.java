package oracle;

import static oracle.JsonLines.*;

import com.google.gson.JsonObject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.*;
import org.apache.lucene.util.BytesRef;

/** The operations on analyzers. */
final class Analysis {
  static Object analyze(JsonObject request) throws Exception {
    var results = new ArrayList<Object>();
    try (Analyzer analyzer = Chains.build(request.getAsJsonObject("chain"))) {
      for (String text : getStrings(request, "texts")) results.add(readTokens(analyzer, text));
    }
    return results;
  }

  static Object normalize(JsonObject request) throws Exception {
    try (Analyzer analyzer = Chains.build(request.getAsJsonObject("chain"))) {
      return getStrings(request, "texts").stream()
          .map(text -> analyzer.normalize("", text).utf8ToString())
          .toList();
    }
  }

  private static Object readTokens(Analyzer analyzer, String text) throws IOException {
    var tokens = new ArrayList<List<Object>>();
    try (TokenStream stream = analyzer.tokenStream("", text)) {
      var term = stream.addAttribute(CharTermAttribute.class);
      var increment = stream.addAttribute(PositionIncrementAttribute.class);
      var length = stream.addAttribute(PositionLengthAttribute.class);
      var offsets = stream.addAttribute(OffsetAttribute.class);
      var type = stream.addAttribute(TypeAttribute.class);
      var keyword = stream.addAttribute(KeywordAttribute.class);
      var payload = stream.addAttribute(PayloadAttribute.class);
      int position = -1;
      stream.reset();
      while (stream.incrementToken()) {
        position += increment.getPositionIncrement();
        tokens.add(
            Arrays.asList(
                term.toString(),
                position,
                length.getPositionLength(),
                offsets.startOffset(),
                offsets.endOffset(),
                type.type(),
                keyword.isKeyword(),
                toHex(payload.getPayload())));
      }
      stream.end();
      return Map.of("tokens", tokens, "positions", position + 1 + increment.getPositionIncrement());
    }
  }

  private static String toHex(BytesRef bytes) {
    return bytes == null
        ? null
        : HexFormat.of().formatHex(bytes.bytes, bytes.offset, bytes.offset + bytes.length);
  }
}
