"""`python -m lucenepy`."""

from lucenepy.cli import main

main()
