# Elhamifar and Naing 2019, Figure 6, right: Jaccard against the number of states and the budget
# The paper plots the CPR task alone (add --task), and its text lists neither the values nor K.
format_version: 1
rank_by: step_f1
runs:
  - method: jointseqfl
    dataset: procel
    steps: [10]
    params: {dimensions: 200, beta: 0.005, vote: slots}
    sweep: {states: [20, 30, 40, 50], budget: [10, 15, 20]}
