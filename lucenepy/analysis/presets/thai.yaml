# Lucene's ThaiAnalyzer, except that words are split with ICU's dictionary instead of the JDK's.
char_filters: [thai]
tokenizer: thai
filters:
  - lowercase
  - decimalDigit
  - thaiNormalization
  - thaiRepeat
  - stop: {words: thai_stop.txt}
