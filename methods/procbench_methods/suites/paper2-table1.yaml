# Naing and Elhamifar 2020, Table 1: F1 by the number of seen steps on Inria and Breakfast (needs a GPU)
# One fold is the paper's 80/20 split. It gives no settings for dppLSTM, so that width is our choice.
format_version: 1
rank_by: completion_f1
runs:
  - &inria
    method: [uniform-random, unsup-fl, unsup-lc, sps-fl, sps-lc]
    dataset: inria
    seen: [2, 4, 6]
    folds: 1
    params:
      dimensions: null
      width: 2048
      pretrain_epochs: 1000
      pretrain_rate: 1.0e-4
      literal: true
      rho: 0
      epochs: 25
      rate: 1.0e-4
      batch_videos: null
      dissimilarity_weight: 1
      autoencoder_weight: 1
      selection_share: 1
  - <<: *inria
    method: dpplstm
    params: {dimensions: null, width: 256}
  - &breakfast
    method: [uniform-random, unsup-fl, unsup-lc, sps-fl, sps-lc]
    dataset: breakfast
    options: {splits: [1, 2]}
    seen: [20%, 40%, 60%, 80%]
    folds: 1
    params:
      dimensions: null
      width: 4096
      pretrain_epochs: 1000
      pretrain_rate: 1.0e-4
      literal: true
      rho: 1.0e-4
      epochs: 15
      rate: 1.0e-5
      batch_videos: 25
      dissimilarity_weight: 1.0e-5
      autoencoder_weight: 1
      selection_share: 1
  - <<: *breakfast
    method: dpplstm
    params: {dimensions: null, width: 256}
