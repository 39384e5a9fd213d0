# Lucene's LatvianAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - stop: {words: latvian_stop.txt, format: snowball}
  - latvianStem
