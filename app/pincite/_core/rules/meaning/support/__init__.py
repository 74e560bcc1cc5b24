"""The rules that read a claim against its spans, with no model. `review.py` runs them."""
