import com.google.gson.Gson;
import com.ibm.icu.impl.ICUBinary;
import com.ibm.icu.impl.RBBIDataWrapper;
import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.lang.UScript;
import com.ibm.icu.text.Normalizer2;
import com.ibm.icu.text.RuleBasedBreakIterator;
import com.ibm.icu.text.UnicodeSet;
import com.ibm.icu.util.BytesTrie;
import com.ibm.icu.util.CharsTrie;
import com.ibm.icu.util.VersionInfo;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.lucene.analysis.icu.ICUFoldingFilter;
import org.apache.lucene.analysis.icu.segmentation.DefaultICUTokenizerConfig;

/** Prints the data of Lucene's ICU module as JSON, for generate_icu_tables.py. */
public final class IcuTables {
  private static final int CODE_POINT_COUNT = 0x110000;
  private static final int DICTIONARY_FORMAT = 0x44696374; // "Dict"

  /** Returns the first code point and the value of each run of equal values, interleaved. */
  private static List<Integer> encodeRuns(IntUnaryOperator getValue) {
    var runs = new ArrayList<Integer>();
    for (int codePoint = 0; codePoint < CODE_POINT_COUNT; codePoint++) {
      int value = getValue.applyAsInt(codePoint);
      if (runs.isEmpty() || runs.getLast() != value) runs.addAll(List.of(codePoint, value));
    }
    return runs;
  }

  private static List<Integer> encodeSet(IntPredicate isMember) {
    return encodeRuns(codePoint -> isMember.test(codePoint) ? 1 : 0);
  }

  private static List<Integer> encodeSet(String pattern) {
    return encodeSet(new UnicodeSet(pattern).freeze()::contains);
  }

  private static Map<Integer, String> listDecompositions(Normalizer2 normalizer) {
    var decompositions = new TreeMap<Integer, String>();
    for (int codePoint = 0; codePoint < CODE_POINT_COUNT; codePoint++) {
      String decomposition = normalizer.getDecomposition(codePoint);
      if (decomposition != null) decompositions.put(codePoint, decomposition);
    }
    return decompositions;
  }

  private static Object describeNormalization() {
    var decompositions = new TreeMap<String, Object>();
    var boundaries = new TreeMap<String, Object>();
    for (String form : List.of("nfc", "nfkc", "nfkc_cf", "nfkc_scf", "uts46")) {
      for (var mode : List.of(Normalizer2.Mode.COMPOSE, Normalizer2.Mode.DECOMPOSE)) {
        var normalizer = Normalizer2.getInstance(null, form, mode);
        decompositions.computeIfAbsent(form, key -> listDecompositions(normalizer));
        boundaries.put(
            form + " " + mode.name().toLowerCase(Locale.ROOT),
            encodeSet(normalizer::hasBoundaryBefore));
      }
    }
    decompositions.put("utr30", listDecompositions(ICUFoldingFilter.NORMALIZER));
    return Map.of(
        "decompositions", decompositions,
        "has_boundary_before", boundaries,
        "is_assigned", encodeSet("[:^Cn:]"));
  }

  @SuppressWarnings("deprecation") // ICU marks its internal state tables as deprecated
  private static Object describeRules(RuleBasedBreakIterator iterator) {
    RBBIDataWrapper data = iterator.fRData;
    if (data.fFTable.fLookAheadResultsSize > 0
        || (data.fFTable.fFlags & RBBIDataWrapper.RBBI_BOF_REQUIRED) != 0) {
      throw new IllegalStateException("the kernel supports neither lookahead nor {bof} rules");
    }
    char[] table = data.fFTable.fTable;
    var statuses = new ArrayList<Integer>();
    var transitions = new ArrayList<int[]>();
    for (int state = 0; state < data.fFTable.fNumStates; state++) {
      int row = data.getRowIndex(state);
      int group = table[row + RBBIDataWrapper.TAGSIDX];
      boolean accepts = table[row + RBBIDataWrapper.ACCEPTING] != 0;
      statuses.add(accepts ? data.fStatusTable[group + data.fStatusTable[group]] : -1);
      transitions.add(
          IntStream.range(0, data.fHeader.fCatCount)
              .map(category -> table[row + RBBIDataWrapper.NEXTSTATES + category])
              .toArray());
    }
    return Map.of(
        "categories", encodeRuns(data.fTrie::get),
        "statuses", statuses,
        "transitions", transitions);
  }

  private static Object describeSegmentation() {
    var config = new DefaultICUTokenizerConfig(true, false);
    var dictionarySets = new ArrayList<UnicodeSet>();
    for (String script : List.of("Thai", "Lao", "Khmer", "Mymr")) {
      dictionarySets.add(new UnicodeSet("[[:" + script + ":]&[:LineBreak=SA:]]").freeze());
    }
    dictionarySets.add(new UnicodeSet("[[:Han:][:Hiragana:][:Katakana:]ーｰﾞﾟ]").freeze());
    var extensions = new ArrayList<Integer>();
    var scripts = new BitSet();
    for (int codePoint = 0; codePoint < CODE_POINT_COUNT; codePoint++) {
      int script = UScript.getScript(codePoint);
      if (script > UScript.INHERITED) {
        UScript.getScriptExtensions(codePoint, scripts);
        for (int other = scripts.nextSetBit(0); other >= 0; other = scripts.nextSetBit(other + 1)) {
          if (other != script) extensions.add(codePoint << 8 | other);
        }
      }
    }
    return Map.of(
        "default", describeRules(config.getBreakIterator(UScript.LATIN)),
        "japanese", describeRules(config.getBreakIterator(UScript.JAPANESE)),
        "myanmar", describeRules(config.getBreakIterator(UScript.MYANMAR)),
        "scripts", encodeRuns(UScript::getScript),
        "script_extensions", extensions,
        "is_mark", encodeSet("[:M:]"),
        "is_whitespace", encodeSet(UCharacter::isWhitespace),
        "is_emoji", encodeSet("[[:Emoji:][:Extended_Pictographic:]]"),
        "dictionaries", encodeRuns(codePoint -> findDictionary(dictionarySets, codePoint)));
  }

  /** Returns the 1-based index of the set that contains the code point, or 0. */
  private static int findDictionary(List<UnicodeSet> sets, int codePoint) {
    for (int index = 0; index < sets.size(); index++) {
      if (sets.get(index).contains(codePoint)) return index + 1;
    }
    return 0;
  }

  /** Returns the cost of each word in ICU's five dictionaries. Only cjdict has costs above 0. */
  private static Map<String, Integer> readDictionaries() throws IOException {
    var costs = new HashMap<String, Integer>();
    for (String name : List.of("thai", "lao", "khmer", "burmese", "cj")) {
      ByteBuffer bytes = ICUBinary.getRequiredData("brkitr/" + name + "dict.dict");
      ICUBinary.readHeader(bytes, DICTIONARY_FORMAT, null);
      int[] header = ICUBinary.getInts(bytes, 8, 0);
      ICUBinary.skipBytes(bytes, header[0] - 4 * header.length);
      int size = header[3] - header[0];
      if (name.equals("cj")) {
        for (var entry : new CharsTrie(ICUBinary.getString(bytes, size / 2, 0), 0)) {
          costs.put(entry.chars.toString(), entry.value);
        }
        continue;
      }
      for (var entry : new BytesTrie(ICUBinary.getBytes(bytes, size, 0), 0)) {
        var word = new StringBuilder();
        for (int index = 0; index < entry.bytesLength(); index++) {
          int unit = entry.byteAt(index) & 0xFF; // an offset in the script's block, or a joiner
          word.appendCodePoint(unit >= 0xFE ? unit - 0xFE + 0x200C : unit + (header[5] & 0x1FFFFF));
        }
        costs.put(word.toString(), 0);
      }
    }
    return costs;
  }

  public static void main(String[] arguments) throws IOException {
    System.out.println(
        new Gson()
            .toJson(
                Map.of(
                    "version", VersionInfo.ICU_VERSION.toString(),
                    "normalization", describeNormalization(),
                    "words", readDictionaries(),
                    "segmentation", describeSegmentation())));
  }
}
