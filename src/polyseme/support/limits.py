"""Hard limits on the sizes of inputs and models. The manual gives the reasons."""

# In code points. Longer runs are data rather than words, and are not learned.
LONGEST_TOKEN = 256
# In characters, for anything that is held whole: a record, or a text to tag.
LONGEST_RECORD = 200_000_000
LARGEST_VECTOR_SIZE = 10_000
MAX_INDUCED_SENSES = 64
MAX_LISTED_SENSES = 1_000
MAX_GROUPS = 5_000
# Past this many distinct words, the rarest so far are forgotten to keep memory bounded.
MAX_WORDS_COUNTED = 5_000_000
# Past this many sentences, about 300M words, the search for repeats starts afresh.
MAX_SENTENCES_REMEMBERED = 1 << 24
