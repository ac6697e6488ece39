"""What the benchmark scripts share: timing commands, scoring models, and running gensim."""
