# Lucene's PersianAnalyzer.
char_filters: [persian]
tokenizer: standard
filters:
  - lowercase
  - decimalDigit
  - arabicNormalization
  - persianNormalization
  - stop: {words: persian_stop.txt, format: snowball}
  - persianStem
