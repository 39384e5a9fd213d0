# Lucene's UAX29URLEmailAnalyzer.
tokenizer: uax29UrlEmail
filters: [lowercase, stop]
