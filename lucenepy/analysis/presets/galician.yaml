# Lucene's GalicianAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - stop: {words: galician_stop.txt, format: snowball}
  - galicianStem
