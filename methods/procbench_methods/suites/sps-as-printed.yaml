# SPS with Naing and Elhamifar's losses and fine-tuning for Inria, on CaptainCook4D and 50 Salads
# The network and its pretraining keep their defaults, so that it runs on a CPU.
format_version: 1
rank_by: completion_f1
runs:
  - &cook
    method: [uniform-random, unsup-fl, unsup-lc, sps-fl, sps-lc]
    dataset: captaincook4d
    seen: 2
    folds: 2
    params:
      literal: true
      rho: 0
      epochs: 25
      rate: 1.0e-4
      batch_videos: null
      dissimilarity_weight: 1
      selection_share: 1
  - {<<: *cook, dataset: 50salads}
