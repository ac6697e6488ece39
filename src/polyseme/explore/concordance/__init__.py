"""A sense's uses, counts and collocates in a corpus."""
