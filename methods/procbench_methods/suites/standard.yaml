# The leaderboard's development tables: every method on CaptainCook4D, 50 Salads and OpenPack
# `procbench data fetch standard` gets the data. standard-held-out has the same runs on other tasks.
format_version: 1
runs:
  # Discovery, with the true number of steps.
  - &common
    dataset:
      - name: captaincook4d
        task: [cucumber_raita, microwave_egg_sandwich, pinwheels, tomato_mozzarella_salad]
      - name: 50salads
        task: [split_1, split_2, split_3]
      - name: 50salads
        task: salad_1_2_3
        options: {features: accelerometer, splits: [1, 2, 3]}
      - name: openpack
        task: packing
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
