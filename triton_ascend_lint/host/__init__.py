"""What launches pass: the project index and an evaluator for host code."""
