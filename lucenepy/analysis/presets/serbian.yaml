# Lucene's SerbianAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - stop: {words: serbian_stop.txt, format: snowball}
  - snowballPorter: {language: Serbian}
  - serbianNormalization
