"""The training methods, a folder each. Its `__init__.py` says where each step of the method is computed."""
