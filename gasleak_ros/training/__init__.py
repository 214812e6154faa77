"""Torch models, their data, and their export to ONNX."""
