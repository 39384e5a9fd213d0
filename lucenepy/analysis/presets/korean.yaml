# Korean morphemes, without particles, endings, the copula and derivational suffixes. It uses Kiwi, not Nori.
char_filters: [cjkWidth]
tokenizer:
  kiwi: {stopTags: [J, E, VCP, XS]}
filters: [dialogue, lowercase]
