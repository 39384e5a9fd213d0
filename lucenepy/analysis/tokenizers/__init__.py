"""The built-in tokenizers, each in the module named after it."""
