name: ffsp_policy
hidden: 64
layers: 1
shortlist: 16
