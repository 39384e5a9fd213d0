"""Finds direct speech in prose and plays, and marks the tokens inside it."""
