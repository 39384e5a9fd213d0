# Lucene's FinnishAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - stop: {words: finnish_stop.txt, format: snowball}
  - snowballPorter: {language: Finnish}
