"""The GPU's kernels, in Triton and PyTorch. They take the CPU kernels' tuples, with tensors for arrays."""
