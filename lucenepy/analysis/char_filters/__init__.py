"""The built-in char filters, each in the module named after it."""
