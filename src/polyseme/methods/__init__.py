"""The training methods. Each is a config and a recipe that ends in the one model."""
