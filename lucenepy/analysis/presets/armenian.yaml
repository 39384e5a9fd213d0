# Lucene's ArmenianAnalyzer.
tokenizer: standard
filters:
  - lowercase
  - stop: {words: armenian_stop.txt, format: snowball}
  - snowballPorter: {language: Armenian}
