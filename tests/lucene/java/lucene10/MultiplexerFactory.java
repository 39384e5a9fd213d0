package oracle;

import static oracle.JsonLines.*;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.lucene.analysis.TokenFilter;
import org.apache.lucene.analysis.TokenFilterFactory;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.miscellaneous.ConditionalTokenFilter;
import org.apache.lucene.analysis.miscellaneous.RemoveDuplicatesTokenFilter;
import org.apache.lucene.analysis.tokenattributes.FlagsAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.apache.lucene.util.ResourceLoader;
import org.apache.lucene.util.ResourceLoaderAware;

/**
 * A multiplexer made of Lucene's ConditionalTokenFilter. The parameter `branches` is a JSON list of
 * filter lists, in which an empty list preserves the token.
 */
public final class MultiplexerFactory extends TokenFilterFactory implements ResourceLoaderAware {
  private final List<List<TokenFilterFactory>> branches = new ArrayList<>();

  public MultiplexerFactory(Map<String, String> parameters) {
    super(parameters);
    for (JsonElement entries : JsonParser.parseString(parameters.get("branches")).getAsJsonArray()) {
      var branch = new ArrayList<TokenFilterFactory>();
      for (JsonElement entry : entries.getAsJsonArray()) {
        JsonObject filter = entry.getAsJsonObject();
        branch.add(forName(getString(filter, "name"), Chains.readParameters(filter)));
      }
      branches.add(branch);
    }
  }

  @Override
  public void inform(ResourceLoader loader) throws IOException {
    for (var branch : branches) {
      for (var factory : branch) {
        if (factory instanceof ResourceLoaderAware aware) aware.inform(loader);
      }
    }
  }

  @Override
  public TokenStream create(TokenStream input) {
    var copies = new RepeatFilter(input, branches.size());
    TokenStream stream = copies;
    // A token that a branch adds has the flags 0, so no later branch filters it.
    for (int index = 0; index < branches.size(); index++) {
      int branchIndex = index;
      stream =
          new ConditionalTokenFilter(stream, source -> applyBranch(branchIndex, source)) {
            @Override
            protected boolean shouldFilter() {
              return copies.copyNumber.getFlags() == branchIndex;
            }
          };
    }
    return new RemoveDuplicatesTokenFilter(stream);
  }

  private TokenStream applyBranch(int index, TokenStream stream) {
    for (var factory : branches.get(index)) stream = factory.create(stream);
    return stream;
  }

  /** Emits each token `count` times at one position, with the number of the copy as its flags. */
  private static final class RepeatFilter extends TokenFilter {
    final FlagsAttribute copyNumber = addAttribute(FlagsAttribute.class);
    private final PositionIncrementAttribute increment =
        addAttribute(PositionIncrementAttribute.class);
    private final int count;
    private int emittedCount;
    private State token;

    RepeatFilter(TokenStream input, int count) {
      super(input);
      this.count = count;
    }

    @Override
    public boolean incrementToken() throws IOException {
      if (emittedCount % count == 0) {
        if (!input.incrementToken()) return false;
        token = captureState();
      } else {
        restoreState(token);
        increment.setPositionIncrement(0);
      }
      copyNumber.setFlags(emittedCount++ % count);
      return true;
    }

    @Override
    public void reset() throws IOException {
      super.reset();
      emittedCount = 0;
    }
  }
}
