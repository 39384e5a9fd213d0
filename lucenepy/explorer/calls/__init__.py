"""The calls to the library. Each is shared by a page, its JSON and its CSV."""
