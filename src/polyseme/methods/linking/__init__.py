"""Ties a corpus to an inventory's senses, for `linked` and CNN-VMSSG."""
