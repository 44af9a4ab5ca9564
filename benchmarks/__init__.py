"""Generators of large inputs, and the timing of holdover beside Kingfisher."""
