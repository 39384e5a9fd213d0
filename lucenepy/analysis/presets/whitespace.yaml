# Lucene's WhitespaceAnalyzer.
tokenizer: whitespace
