# Lucene's DanishAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - stop: {words: danish_stop.txt, format: snowball}
  - snowballPorter: {language: Danish}
