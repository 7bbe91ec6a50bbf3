"""The batched simulator behind the 20 heuristics and the dispatch policy."""
