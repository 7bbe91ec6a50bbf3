defaults:
  - one_tier
  - _self_

name: two_tier_selector
shortlist: null # five, or all but two of the algorithms
