# Lucene's SpanishAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - stop: {words: spanish_stop.txt, format: snowball}
  - spanishLightStem
