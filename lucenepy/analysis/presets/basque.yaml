# Lucene's BasqueAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - stop: {words: basque_stop.txt, format: snowball}
  - snowballPorter: {language: Basque}
