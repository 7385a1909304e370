# Naing and Elhamifar 2020, Figure 4: F1 of SPS-LC by epoch and by loss weights, on Inria (needs a GPU)
format_version: 1
rank_by: completion_f1
runs:
  # Left: the record keeps the scores after each epoch.
  - method: sps-lc
    dataset: inria
    task: cpr
    seen: 2
    folds: 1
    trace: true
    params: &paper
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
  # Middle left. The paper's text doesn't list its values; these span those that it uses.
  - method: sps-lc
    dataset: inria
    seen: 2
    folds: 1
    params: *paper
    sweep:
      dissimilarity_weight: [1.0e-5, 1.0e-3, 0.1, 1, 10]
      autoencoder_weight: [1.0e-3, 0.1, 1, 10]
