# Lucene's NorwegianAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - stop: {words: norwegian_stop.txt, format: snowball}
  - snowballPorter: {language: Norwegian}
