"""From text to tags: `analysis` reads a batch, an encoder makes vectors, and `selector` scores them."""
