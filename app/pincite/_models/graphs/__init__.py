"""Builds an ONNX graph around a model's published safetensors weights, so that running it needs no torch.

Each graph reads one text at a time. So there is no padding to compute, and a text's result never depends on what it
was read with.
"""
