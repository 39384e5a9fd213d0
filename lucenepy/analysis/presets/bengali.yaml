# Lucene's BengaliAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - decimalDigit
  - indicNormalization
  - bengaliNormalization
  - stop: {words: bengali_stop.txt, format: snowball}
  - bengaliStem
