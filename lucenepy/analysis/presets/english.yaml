# Lucene's EnglishAnalyzer.
tokenizer: standard
filters: [englishPossessive, lowercase, stop, porterStem]
