# Lucene's BulgarianAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - stop: {words: bulgarian_stop.txt, format: snowball}
  - bulgarianStem
