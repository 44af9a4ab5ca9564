"""The functions that rules name in `check:`. Each takes the evidence and yields hits; none opens a file."""
