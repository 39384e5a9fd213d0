# Lucene's ClassicAnalyzer.
tokenizer: classic
filters: [classic, lowercase, stop]
