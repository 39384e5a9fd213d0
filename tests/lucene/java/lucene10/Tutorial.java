package oracle;

import java.io.IOException;
import java.util.Map;
import org.apache.lucene.analysis.TokenFilter;
import org.apache.lucene.analysis.TokenFilterFactory;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.Tokenizer;
import org.apache.lucene.analysis.TokenizerFactory;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.OffsetAttribute;
import org.apache.lucene.analysis.tokenattributes.PayloadAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.apache.lucene.analysis.tokenattributes.TypeAttribute;
import org.apache.lucene.analysis.util.CharTokenizer;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.AttributeFactory;
import org.apache.lucene.util.BytesRef;

/**
 * The stages of the `tutorial` preset that Lucene lacks. The benchmarks time them, so they allocate
 * nothing.
 */
public final class Tutorial {
  static final BytesRef NARRATED = new BytesRef(new byte[] {0});
  static final BytesRef SPOKEN = new BytesRef(new byte[] {1});
  private static final String START_QUOTE = "start_quote";
  private static final String END_QUOTE = "end_quote";

  private static boolean isMark(int character) {
    return character == '"' || character == '“' || character == '”';
  }

  public static final class QuotationTokenizerFactory extends TokenizerFactory {
    public QuotationTokenizerFactory(Map<String, String> parameters) {
      super(parameters);
    }

    @Override
    public Tokenizer create(AttributeFactory factory) {
      return new CharTokenizer(factory) {
        @Override
        protected boolean isTokenChar(int character) {
          return Character.isLetter(character) || isMark(character);
        }
      };
    }
  }

  public static final class QuotationFilterFactory extends TokenFilterFactory {
    public QuotationFilterFactory(Map<String, String> parameters) {
      super(parameters);
    }

    @Override
    public TokenStream create(TokenStream input) {
      return new QuotationFilter(input);
    }
  }

  public static final class DialoguePayloadFilterFactory extends TokenFilterFactory {
    public DialoguePayloadFilterFactory(Map<String, String> parameters) {
      super(parameters);
    }

    @Override
    public TokenStream create(TokenStream input) {
      return new DialoguePayloadFilter(input);
    }
  }

  /**
   * Splits the marks off each token. A mark opens a quotation if a word follows it within the
   * token.
   */
  private static final class QuotationFilter extends TokenFilter {
    private final CharTermAttribute term = addAttribute(CharTermAttribute.class);
    private final OffsetAttribute offsets = addAttribute(OffsetAttribute.class);
    private final TypeAttribute type = addAttribute(TypeAttribute.class);
    private final PositionIncrementAttribute increment =
        addAttribute(PositionIncrementAttribute.class);
    private char[] whole = new char[0];
    private int length, next, wholeStart, wordIncrement;
    private String wordType;

    QuotationFilter(TokenStream input) {
      super(input);
    }

    @Override
    public boolean incrementToken() throws IOException {
      if (next == length) {
        if (!input.incrementToken()) return false;
        if (nextMark(term.buffer(), 0, term.length()) == term.length()) return true;
        length = term.length();
        whole = ArrayUtil.grow(whole, length);
        System.arraycopy(term.buffer(), 0, whole, 0, length);
        next = 0;
        wholeStart = offsets.startOffset();
        wordIncrement = increment.getPositionIncrement();
        wordType = type.type();
      }
      int start = next;
      if (isMark(whole[start])) {
        next = start + 1;
        type.setType(wordFollows() ? START_QUOTE : END_QUOTE);
        increment.setPositionIncrement(0);
      } else {
        next = nextMark(whole, start, length);
        type.setType(wordType);
        increment.setPositionIncrement(wordIncrement);
        wordIncrement = 1;
      }
      term.copyBuffer(whole, start, next - start);
      offsets.setOffset(wholeStart + start, wholeStart + next);
      return true;
    }

    private boolean wordFollows() {
      for (int i = next; i < length; i++) {
        if (!isMark(whole[i])) return true;
      }
      return false;
    }

    private static int nextMark(char[] characters, int from, int to) {
      while (from < to && !isMark(characters[from])) from++;
      return from;
    }

    @Override
    public void reset() throws IOException {
      super.reset();
      next = length = 0;
    }
  }

  /** Drops the marks and gives each word a one-byte payload: 1 inside a quotation and 0 outside. */
  private static final class DialoguePayloadFilter extends TokenFilter {
    private final TypeAttribute type = addAttribute(TypeAttribute.class);
    private final PayloadAttribute payload = addAttribute(PayloadAttribute.class);
    private final PositionIncrementAttribute increment =
        addAttribute(PositionIncrementAttribute.class);
    private boolean inside;
    private int skipped; // the holes of removed stop words, which a mark may carry

    DialoguePayloadFilter(TokenStream input) {
      super(input);
    }

    @Override
    public boolean incrementToken() throws IOException {
      skipped = 0;
      while (input.incrementToken()) {
        boolean opens = type.type().equals(START_QUOTE);
        if (opens || type.type().equals(END_QUOTE)) {
          inside = opens;
          skipped += increment.getPositionIncrement();
        } else {
          increment.setPositionIncrement(increment.getPositionIncrement() + skipped);
          payload.setPayload(inside ? SPOKEN : NARRATED);
          return true;
        }
      }
      return false;
    }

    @Override
    public void end() throws IOException {
      super.end();
      increment.setPositionIncrement(increment.getPositionIncrement() + skipped);
    }

    @Override
    public void reset() throws IOException {
      super.reset();
      inside = false;
    }
  }
}
