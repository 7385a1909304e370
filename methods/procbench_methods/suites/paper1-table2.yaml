# Elhamifar and Naing 2019, Table 2: F1 by procedure length on Inria and ProceL
format_version: 1
rank_by: step_f1
runs:
  - method: [uniform, alayrac, sener, fl, seqfl, jointseqfl]
    dataset: inria
    steps: [7, 10, 12, 15]
    params: {dimensions: 300, states: 50, budget: 15, beta: 0.01, vote: slots}
  - method: [uniform, alayrac, jointseqfl]
    dataset: procel
    steps: [7, 10, 12, 15]
    params: {dimensions: 200, states: 30, budget: 15, beta: 0.005, vote: slots}
