# Lucene's HungarianAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - stop: {words: hungarian_stop.txt, format: snowball}
  - snowballPorter: {language: Hungarian}
