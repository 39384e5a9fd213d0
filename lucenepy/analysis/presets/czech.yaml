# Lucene's CzechAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - stop: {words: czech_stop.txt, format: snowball}
  - czechStem
