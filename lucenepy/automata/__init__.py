"""Deterministic automata over code points, for the queries that match many terms."""
