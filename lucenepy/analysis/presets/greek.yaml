# Lucene's GreekAnalyzer.
tokenizer: standard
filters:
  - greekLowercase
  - stop: {words: greek_stop.txt, format: snowball}
  - greekStem
