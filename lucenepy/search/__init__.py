"""Queries, their parser, scoring, collectors and highlighting."""
