# Lucene's TamilAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - decimalDigit
  - indicNormalization
  - stop: {words: tamil_stop.txt, format: snowball}
  - snowballPorter: {language: Tamil}
