# Chinese words. It uses jieba, not Lucene's SmartChineseAnalyzer.
char_filters: [cjkWidth]
tokenizer: jieba
filters: [dialogue, lowercase]
