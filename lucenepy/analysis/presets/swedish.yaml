# Lucene's SwedishAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - stop: {words: swedish_stop.txt, format: snowball}
  - snowballPorter: {language: Swedish}
