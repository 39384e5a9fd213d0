"""Splitting compound words with a word list or with hyphenation patterns."""
