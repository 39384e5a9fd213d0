# Lucene's IndonesianAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - stop: {words: indonesian_stop.txt, format: snowball}
  - indonesianStem
