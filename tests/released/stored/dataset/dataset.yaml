format_version: 1
fps: 2
segment_rows: 2
background: [idle, SIL]
features: one-hot
synthetic: true
