"""Loads rules, applies them to the evidence, and reaches a verdict."""
