"""The one model that every method ends in: its tables, queries and files."""
