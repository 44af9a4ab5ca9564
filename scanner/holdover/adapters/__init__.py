"""What stored bytes mean: one adapter a format, each yielding the common `Record`."""
