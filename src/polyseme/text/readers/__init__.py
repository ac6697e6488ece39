"""From files to text: a module for each format, and the Reader that picks one."""
