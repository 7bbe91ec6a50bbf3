"""Decision trees as a torch Module, so that they are stored and run like the networks."""

from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor, nn

if TYPE_CHECKING:
    from hybrid_sched.nn.selectors.trees import Tree

_DEEPEST = 64
"""No tree that we grow is deeper. It keeps a damaged one from being walked for ever."""

_LEVELS = 4
"""After so many levels, the walks that have reached a leaf are set aside. Few go deep."""


class Forest(nn.Module):
    """It gives the mean of the values at the leaves that a row reaches.

    The nodes of all the trees are numbered together, with the roots first.
    """

    feature: Tensor  # [nodes]
    threshold: Tensor  # [nodes]; inf in a leaf
    child: Tensor  # [nodes]: the left one, with the right one next; a leaf's is itself
    row: Tensor  # [nodes]: a leaf's row of `values`
    values: Tensor  # [rows, outputs]

    def __init__(self, trees: int) -> None:
        super().__init__()
        self.trees = trees
        for name in ("feature", "child", "row"):
            self.register_buffer(name, torch.zeros(0, dtype=torch.int32))
        for name in ("threshold", "values"):
            self.register_buffer(name, torch.zeros(0))

    def forward(self, inputs: Tensor) -> Tensor:
        """[instances, outputs], or 0 if it has no trees."""
        if not len(self.child):
            return inputs.new_zeros(())
        roots = torch.arange(self.trees, dtype=torch.int32, device=inputs.device)
        row_starts = inputs.shape[1] * torch.arange(len(inputs)).to(roots).repeat(self.trees)
        node, cells = roots.repeat_interleave(len(inputs)), inputs.flatten()
        leaf, walker = torch.empty_like(node), torch.arange(len(node), device=node.device)
        for _ in range(0, _DEEPEST, _LEVELS):
            for _ in range(_LEVELS):
                tables = self.feature, self.threshold, self.child
                feature, threshold, child = (table.index_select(0, node) for table in tables)
                node = child.add_(cells.index_select(0, feature.add_(row_starts)) > threshold)
            leaf.index_copy_(0, walker, node)
            going = (self.child.index_select(0, node) != node).nonzero()[:, 0]
            if not len(going):
                break
            node, row_starts, walker = (
                x.index_select(0, going) for x in (node, row_starts, walker)
            )
        return nn.functional.embedding_bag(self.row[leaf].view(self.trees, -1).T, self.values)

    def hold(self, trees: list["Tree"], weight: float) -> None:
        """Take on these trees. Its output is then the sum of theirs, times that `weight`."""
        feature, threshold, left, right, values = map(np.concatenate, zip(*trees, strict=True))
        sizes = np.array([len(tree.left) for tree in trees])
        roots, is_leaf = sizes.cumsum() - sizes, left < 0
        own_root = roots.repeat(sizes)
        children = np.column_stack([left + own_root, right + own_root])[~is_leaf]
        order = np.concatenate([roots, children.ravel()])  # the nodes as they are numbered here
        number = np.argsort(order)
        columns = {
            "feature": np.where(is_leaf, 0, feature)[order],
            "threshold": np.where(is_leaf, np.inf, threshold)[order],
            "child": np.where(is_leaf, number, number[left + own_root])[order],
            "row": (is_leaf.cumsum() - 1).clip(min=0)[order],
            "values": values * (weight * len(trees)),
        }
        for name, column in columns.items():
            setattr(self, name, torch.from_numpy(column).to(getattr(self, name)))

    def _load_from_state_dict(self, state_dict: Any, prefix: str, *rest: Any) -> None:
        """The buffers take their shapes from the data, and so from the state."""
        for name, buffer in self.named_buffers():
            setattr(self, name, buffer.new_empty(state_dict.get(prefix + name, buffer).shape))
        super()._load_from_state_dict(state_dict, prefix, *rest)
