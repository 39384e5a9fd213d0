# Lucene's StopAnalyzer, with the English stop words.
tokenizer: letter
filters: [lowercase, stop]
