# The two-tier selector as the paper has it.
defaults:
  - paper_one_tier
  - _self_

name: two_tier_selector
shortlist: 5
