# The leaderboard's held-out tables: the runs of `standard` on tasks that chose no method's defaults
# `procbench data fetch standard-held-out` gets the data. OpenPack's sample has no held-out part.
format_version: 1
runs:
  # Discovery, with the true number of steps.
  - &common
    dataset:
      - name: captaincook4d
        task: [butter_corn_cup, scrambled_eggs, tomato_chutney, zoodles]
      - name: 50salads
        task: [split_4, split_5]
      - name: 50salads
        task: salad_4_5
        options: {features: accelerometer, splits: [4, 5]}
    seeds: 3
    method:
      [uniform, constant, kmeans, fl, seqfl, jointseqfl, alayrac-video, sener, cte, cnc, asot, hvq,
       keystep]
  # Discovery without it, for the methods that can choose.
  - <<: *common
    steps: auto
    method: [kmeans, keystep]
  # Recognition.
  - <<: *common
    labelled: [0, 1, 3, all]
    method: [uniform, keystep]
  - <<: *common
    labelled: [1, 3, all]
    method: [nearest-centroid]
  # Each setting means 15 fits a task, so the methods that learn nothing from labels get only one.
  # hvq and cnc get none, as theirs would add more than half to the suite's time.
  - <<: *common
    labelled: 0
    method: [kmeans, jointseqfl, cte, asot]
  # Completion. One setting only, as its networks are the costliest part of the suite.
  - <<: *common
    seen: 2
    method:
      [uniform-random, uniform-spaced, features-fl, unsup-fl, unsup-lc, dpplstm, sps-fl, sps-lc,
       keystep-completion]
