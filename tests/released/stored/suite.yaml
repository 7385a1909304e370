format_version: 1
rank_by: step_f1
runs:
  - method: [kmeans]
    dataset: folder
    data: dataset
    task: tea
    steps: [2]
    seeds: 2
    normalize: zscore
    metrics: [video_mof]
    sweep: {dimensions: [2, 3]}
    trace: false
  - method: uniform-spaced
    dataset: demo
    seen: 1
    folds: 1
    params: {}
    options: {rows: 40, tasks: 1, videos: 5, steps: 3}
