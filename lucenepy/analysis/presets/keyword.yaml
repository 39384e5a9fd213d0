# Lucene's KeywordAnalyzer.
tokenizer: keyword
