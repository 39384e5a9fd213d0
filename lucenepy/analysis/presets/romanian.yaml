# Lucene's RomanianAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - stop: {words: romanian_stop.txt, format: snowball}
  - romanianNormalization
  - snowballPorter: {language: Romanian}
