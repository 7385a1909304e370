# What random representatives score on Inria's labels, to set beside Naing and Elhamifar's Table 1
# It needs no features.
format_version: 1
rank_by: completion_f1
runs:
  - method: uniform-spaced
    dataset: inria
    seen: [2, 4, 6]
    seeds: 10
    params: {picks: random}
    sweep: {assign: [random, time]}
