# Lucene's UnicodeWhitespaceAnalyzer.
tokenizer:
  whitespace: {rule: unicode}
