# Lucene's FrenchAnalyzer.
tokenizer: standard
filters:
  - elision
  - lowercase
  - stop: {words: french_stop.txt, format: snowball}
  - frenchLightStem
