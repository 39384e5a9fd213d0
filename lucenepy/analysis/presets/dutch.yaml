# Lucene's DutchAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - stop: {words: dutch_stop.txt, format: snowball}
  - stemmerOverride: {dictionary: ["fiets\tfiets", "bromfiets\tbromfiets", "ei\teier", "kind\tkinder"]}
  - snowballPorter: {language: Dutch}
