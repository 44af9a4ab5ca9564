"""The files that servers export, and the values that a file and its server have in common."""
