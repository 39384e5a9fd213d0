# Lucene's RussianAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - stop: {words: russian_stop.txt, format: snowball}
  - snowballPorter: {language: Russian}
