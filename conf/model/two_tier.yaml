defaults:
  - one_tier
  - _self_

name: two_tier_selector
shortlist: 5
