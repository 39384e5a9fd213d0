package oracle;

import static oracle.JsonLines.*;

import com.google.gson.JsonObject;
import com.ibm.icu.text.Collator;
import com.ibm.icu.text.RuleBasedCollator;
import com.ibm.icu.util.ULocale;
import java.util.ArrayList;
import java.util.HexFormat;
import org.apache.lucene.analysis.icu.ICUCollationDocValuesField;
import org.apache.lucene.util.BytesRef;

/** Lucene's collation keys, in hexadecimal. A language tag's -u- keywords carry the settings. */
final class Collation {
  static Object computeKeys(JsonObject request) throws Exception {
    Collator collator =
        has(request, "rules")
            ? new RuleBasedCollator(getString(request, "rules"))
            : Collator.getInstance(ULocale.forLanguageTag(getString(request, "tag")));
    var field = new ICUCollationDocValuesField("field", collator);
    var keys = new ArrayList<String>();
    for (String value : getStrings(request, "values")) {
      field.setStringValue(value);
      BytesRef key = field.binaryValue();
      keys.add(HexFormat.of().formatHex(key.bytes, key.offset, key.offset + key.length));
    }
    return keys;
  }
}
