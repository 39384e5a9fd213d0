# Lucene's HindiAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - decimalDigit
  - indicNormalization
  - hindiNormalization
  - stop: {words: hindi_stop.txt, format: snowball}
  - hindiStem
