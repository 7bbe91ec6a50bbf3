"""Labelled flow shops for training: as tables in memory, and as shards in a folder."""

from hybrid_sched.flowshop.dataset.splits import SuiteSplits, labelled_table

__all__ = ["SuiteSplits", "labelled_table"]
