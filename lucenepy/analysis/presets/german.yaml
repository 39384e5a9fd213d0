# Lucene's GermanAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - stop: {words: german_stop.txt, format: snowball}
  - germanNormalization
  - germanLightStem
