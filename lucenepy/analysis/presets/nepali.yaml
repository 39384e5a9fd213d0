# Lucene's NepaliAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - decimalDigit
  - indicNormalization
  - stop: {words: nepali_stop.txt, format: snowball}
  - snowballPorter: {language: Nepali}
