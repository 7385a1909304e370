# Xu and Gould 2024: asot with its authors' settings on Breakfast and Inria
format_version: 1
runs:
  - method: asot
    dataset: breakfast
    options: {background: none}
    normalize: zscore
    metrics: [asot_mof, asot_f1, asot_miou]
    params:
      dimensions: none
      pool: false
      scaling: rows
      epochs: 15
      rho: 0.2
      train_lambda: 0.1
      train_alpha: 0.4
      final_alpha: 0.7
  - method: asot
    dataset: inria
    normalize: none
    metrics: [asot_mof, asot_f1, asot_miou]
    params:
      dimensions: none
      pool: false
      scaling: none
      hidden: 32
      width: 32
      epochs: 10
      train_lambda: 0.12
