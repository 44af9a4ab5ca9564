"""Precision and recall on generated, model-labelled cases: `python -m benchmarks.accuracy`."""
