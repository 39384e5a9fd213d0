# Lucene's CJKAnalyzer, with its stop words.
tokenizer: standard
filters:
  - cjkWidth
  - lowercase
  - cjkBigram
  - stop:
      words: [a, and, are, as, at, be, but, by, for, if, in, into, is, it, "no", not, of, "on", or, s, such, t,
              that, the, their, then, there, these, they, this, to, was, will, with, www]
