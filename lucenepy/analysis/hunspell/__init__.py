"""Stemming with dictionaries in the hunspell(5) format."""
