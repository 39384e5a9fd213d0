# Lucene's SimpleAnalyzer.
tokenizer: letter
filters: [lowercase]
