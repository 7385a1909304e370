# Elhamifar and Naing 2019, Table 3: JointSeqFL with and without the transitions
format_version: 1
rank_by: step_f1
runs:
  - method: jointseqfl
    dataset: inria
    steps: [10]
    params: {dimensions: 300, states: 50, budget: 15, vote: slots}
    sweep: {beta: [0, 0.01]}
  - method: jointseqfl
    dataset: procel
    steps: [10]
    params: {dimensions: 200, states: 30, budget: 15, vote: slots}
    sweep: {beta: [0, 0.005]}
