"""The sizes of the `fast` network that its kernel is built around. The others come from its weights."""

HEADS = 4
# A word attends to REACH words before it, to itself, and to one fewer after it: a whole number of vectors.
REACH = 16
TAPS = 5
