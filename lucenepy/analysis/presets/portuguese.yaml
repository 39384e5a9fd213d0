# Lucene's PortugueseAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - stop: {words: portuguese_stop.txt, format: snowball}
  - portugueseLightStem
