# Lucene's LithuanianAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - stop: {words: lithuanian_stop.txt, format: snowball}
  - snowballPorter: {language: Lithuanian}
