"""Phonetic encoders, with the codes of Apache Commons Codec, which Lucene's filters call."""
