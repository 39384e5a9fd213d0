# Lucene's IrishAnalyzer.
tokenizer: standard
filters:
  - stop: {words: [h, "n", t], ignoreCase: true}  # the prefix of a word such as n-athair
  - elision: {articles: [d, m, b], ignoreCase: true}
  - irishLowercase
  - stop: {words: irish_stop.txt, format: snowball}
  - snowballPorter: {language: Irish}
