# Lucene's EstonianAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - stop: {words: estonian_stop.txt, format: snowball}
  - snowballPorter: {language: Estonian}
