"""From a plant's tables to a draft of its shop."""
