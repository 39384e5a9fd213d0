# Lucene's BrazilianAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - stop: {words: brazilian_stop.txt, format: snowball}
  - brazilianStem
