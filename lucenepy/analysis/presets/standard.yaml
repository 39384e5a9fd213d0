# Lucene's StandardAnalyzer.
tokenizer: standard
filters: [lowercase]
