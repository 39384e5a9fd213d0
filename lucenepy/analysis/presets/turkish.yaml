# Lucene's TurkishAnalyzer.
tokenizer: standard
filters:
  - apostrophe
  - turkishLowercase
  - stop: {words: turkish_stop.txt, format: snowball}
  - snowballPorter: {language: Turkish}
