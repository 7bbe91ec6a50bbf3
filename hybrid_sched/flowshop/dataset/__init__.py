"""Labelled flow shops for training: as tables in memory, and as shards in a folder."""

from hybrid_sched.flowshop.dataset.batches import LabelledBatch, LabelledShop, collate
from hybrid_sched.flowshop.dataset.splits import SuiteSplits, labelled_table

__all__ = ["LabelledBatch", "LabelledShop", "SuiteSplits", "collate", "labelled_table"]
