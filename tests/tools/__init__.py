"""Commands for developers: the corpus, the compiler oracle, the benchmark and the rule reference."""
