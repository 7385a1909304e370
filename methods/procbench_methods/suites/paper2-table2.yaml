# Naing and Elhamifar 2020, Table 2: precision and recall of SPS, and the ablation of its losses, on Inria (needs a GPU)
format_version: 1
rank_by: completion_f1
runs:
  # Left, and the last row on the right: all three losses.
  - &run
    method: [sps-fl, sps-lc]
    dataset: inria
    seen: [2, 4, 6]
    folds: 1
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
  # The autoencoder alone is the pretrained network.
  - <<: *run
    method: [unsup-fl, unsup-lc]
    seen: 2
    params: {dimensions: null, width: 2048, pretrain_epochs: 1000, pretrain_rate: 1.0e-4, literal: true, rho: 0}
  # The encoding loss, without and with the autoencoder's.
  - <<: *run
    seen: 2
    params: {<<: *paper, dissimilarity_weight: 0}
    sweep: {autoencoder_weight: [0, 1]}
  # The dissimilarity loss, without and with the autoencoder's.
  - <<: *run
    seen: 2
    params: {<<: *paper, encoding_weight: 0}
    sweep: {autoencoder_weight: [0, 1]}
