# Lucene's TeluguAnalyzer.
tokenizer: standard
filters:
  - decimalDigit
  - indicNormalization
  - teluguNormalization
  - stop: {words: telugu_stop.txt, format: snowball}
  - teluguStem
