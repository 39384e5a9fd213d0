# Lucene's ArabicAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - decimalDigit
  - stop: {words: arabic_stop.txt, format: snowball}
  - arabicNormalization
  - arabicStem
