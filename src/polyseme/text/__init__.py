"""From files and iterables to tokens, a vocabulary and an encoded corpus."""
