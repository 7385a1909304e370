# Elhamifar and Naing 2019, Figure 6, left and middle: F1 against beta
# The paper's text doesn't list its values. These span its own and those at which beta matters here.
format_version: 1
rank_by: step_f1
runs:
  - method: jointseqfl
    dataset: inria
    steps: [7]
    params: {dimensions: 300, states: 50, budget: 15, vote: slots}
    sweep: {beta: [0, 0.001, 0.005, 0.01, 0.05, 0.1, 1, 10]}
  - method: jointseqfl
    dataset: procel
    steps: [10]
    params: {dimensions: 200, states: 30, budget: 15, vote: slots}
    sweep: {beta: [0, 0.001, 0.005, 0.01, 0.05, 0.1, 1, 10]}
