"""SenseModel, which every training method returns: its tables, tagging, search and storage."""
