# Japanese words in their base forms, without particles and auxiliaries. It uses Sudachi, not Kuromoji.
char_filters: [cjkWidth]
tokenizer:
  sudachi: {stopTags: [助詞, 助動詞]}
filters: [dialogue, lowercase]
