"""The model file, the hub, and the vector formats of other tools."""
