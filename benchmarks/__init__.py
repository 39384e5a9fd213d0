"""lucenepy beside Lucene and its Python peers. Run `python -m benchmarks --help`."""
