"""A corpus as passages that know their documents: read from its sources, kept in an index, or encoded."""
