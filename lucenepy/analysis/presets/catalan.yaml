# Lucene's CatalanAnalyzer.
tokenizer: standard
filters:
  - elision: {articles: [d, l, m, "n", s, t], ignoreCase: true}
  - lowercase
  - stop: {words: catalan_stop.txt, format: snowball}
  - snowballPorter: {language: Catalan}
