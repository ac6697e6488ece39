"""Clustering: spherical k-means, and two ways to merge what it finds."""
