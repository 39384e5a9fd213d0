# Lucene's ItalianAnalyzer.
tokenizer: standard
filters:
  - elision:
      articles: [c, l, all, dall, dell, nell, sull, coll, pell, gl, agl, dagl, degl, negl, sugl, un, m, t, s, v, d]
      ignoreCase: true
  - lowercase
  - stop: {words: italian_stop.txt, format: snowball}
  - italianLightStem
