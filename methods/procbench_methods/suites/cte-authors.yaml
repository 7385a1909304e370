# Kukleva et al. 2019: cte with its authors' settings on Breakfast and Inria
format_version: 1
runs:
  - method: cte
    dataset: breakfast
    options: {background: none}
    normalize: zscore
    metrics: [asot_mof, cte_f1]
    params: &common
      dimensions: none
      pool: false
      scaling: none
      initial_deviation: 0.01
      rate_epochs: 30
      weight_decay: 3.9e-7  # Their 1e-4 goes with a loss that is summed over 256 rows.
  - method: cte
    dataset: inria
    normalize: none
    metrics: [asot_mof, cte_f1]
    params:
      <<: *common
      width: 200
      epochs: 90
      rate: 0.001
      background: 0.75
      background_over: all
