"""Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006), grown a level at a time."""

import math
from typing import Any

import torch
from torch import Tensor, nn

MAX_ROWS = 4096
"""That a tree is grown on. A larger table gives each tree a sample of its own."""

MAX_DEPTH, COMPONENTS = 48, 8
"""Splits are judged on that many principal components of the targets."""


class Forest(nn.Module):
    """A tree is grown until each leaf is one row, and predicts that row's values.

    The nodes of all the trees are numbered together, with the roots first.
    """

    feature: Tensor  # [nodes]
    threshold: Tensor  # [nodes]; inf in a leaf
    child: Tensor  # [nodes]: the left one, with the right one next; a leaf's is itself
    row: Tensor  # [nodes]: one of the rows that reach it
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
        for _ in range(MAX_DEPTH):
            feature, threshold, child = (
                table.index_select(0, node) for table in (self.feature, self.threshold, self.child)
            )
            if torch.equal(child, node):
                break
            node = child.add_(cells.index_select(0, feature.add_(row_starts)) > threshold)
        return nn.functional.embedding_bag(self.row[node].view(self.trees, -1).T, self.values)

    def grow(self, inputs: Tensor, targets: Tensor, values: Tensor, seed: int) -> None:
        """Split so as to separate the `targets`. Rows with equal inputs are averaged first."""
        inputs, same = inputs.cpu().unique(dim=0, return_inverse=True)
        targets, values = (
            _sums(each.cpu(), same, len(inputs)) / same.bincount()[:, None]
            for each in (targets, values)
        )
        targets = (
            targets @ torch.linalg.eigh(targets.T.cov(correction=0)).eigenvectors[:, -COMPONENTS:]
        )
        random, size = torch.Generator().manual_seed(seed), min(len(inputs), MAX_ROWS)
        rows = torch.cat(
            [torch.randperm(len(inputs), generator=random)[:size] for _ in range(self.trees)]
        )
        node, first, levels = torch.arange(self.trees).repeat_interleave(size), 0, []
        for depth in range(MAX_DEPTH + 1):
            count = node.bincount()
            feature, threshold = _splits(inputs, targets[rows], rows, node, count, random)
            leaf = (count == 1) | (depth == MAX_DEPTH)
            threshold[leaf], right = math.inf, inputs[rows, feature[node]] > threshold[node]
            width = torch.where(leaf, 0, 1 + threshold.isfinite())  # no split: try again below
            left, own = width.cumsum(0) - width, first + torch.arange(len(count))
            first += len(count)
            member = torch.zeros_like(count).scatter_(0, node, rows)
            levels.append((feature, torch.where(leaf, own, first + left), member, threshold))
            rows, node = (each[~leaf[node]] for each in (rows, left[node] + right))
            if not len(rows):
                break
        columns = [*map(torch.cat, zip(*levels, strict=True)), values]
        for name, column in zip(
            ("feature", "child", "row", "threshold", "values"), columns, strict=True
        ):
            setattr(self, name, column.to(getattr(self, name)))

    def _load_from_state_dict(self, state_dict: Any, prefix: str, *rest: Any) -> None:
        """The buffers take their shapes from the data, and so from the state."""
        for name, buffer in self.named_buffers():
            setattr(self, name, buffer.new_empty(state_dict.get(prefix + name, buffer).shape))
        super()._load_from_state_dict(state_dict, prefix, *rest)


def _sums(values: Tensor, group: Tensor, groups: int) -> Tensor:
    return values.new_zeros(groups, *values.shape[1:]).index_add_(0, group, values)


def _splits(
    inputs: Tensor, targets: Tensor, rows: Tensor, node: Tensor, count: Tensor, random: Any
) -> tuple[Tensor, Tensor]:
    """For each node, the best of a few random splits; a threshold of inf if none divides it."""
    shape = len(count), math.ceil(math.sqrt(inputs.shape[1]))
    feature = torch.randint(inputs.shape[1], shape, generator=random)
    seen, spread = inputs[rows[:, None], feature[node]], node[:, None].expand(-1, shape[1])
    low, high = (
        seen.new_empty(shape).scatter_reduce_(0, spread, seen, end, include_self=False)
        for end in ("amin", "amax")
    )
    threshold = low.lerp(high, torch.rand(shape, generator=random).to(low))
    right = (seen > threshold[node]).to(targets.dtype)
    centred = targets - (_sums(targets, node, len(count)) / count[:, None])[node]
    moved, size = (_sums(x, node, len(count)) for x in (right[..., None] * centred[:, None], right))
    gain = torch.where(size > 0, moved.square().sum(2) / (size * (count[:, None] - size)), -1)
    best, at = gain.max(1, keepdim=True)
    return feature.gather(1, at)[:, 0], threshold.gather(1, at).masked_fill(best < 0, math.inf)[
        :, 0
    ]
