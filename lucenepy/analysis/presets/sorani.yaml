# Lucene's SoraniAnalyzer.
tokenizer: standard
filters:
  - soraniNormalization
  - lowercase
  - decimalDigit
  - stop: {words: sorani_stop.txt, format: snowball}
  - soraniStem
