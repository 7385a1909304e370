# Figures printed in the two papers, in percent. procbench did not produce any of them.
format_version: 1
tables:
  - id: inria-by-k
    title: F1 on Inria by procedure length
    source: Elhamifar and Naing, ICCV 2019, Table 2
    columns: [K = 7, K = 10, K = 12, K = 15]
    rows:
      Uniform: [15.3, 17.9, 14.8, 15.4]
      Alayrac et al.: [20.3, 21.0, 21.0, 20.5]
      Sener et al.: [22.3, 25.2, 24.6, 23.5]
      FL: [26.3, 27.6, 29.5, 29.5]
      SeqFL: [32.6, 34.3, 34.0, 35.8]
      JointSeqFL: [38.3, 37.3, 38.2, 38.3]
  - title: F1 on ProceL by procedure length
    source: Elhamifar and Naing, ICCV 2019, Table 2
    columns: [K = 7, K = 10, K = 12, K = 15]
    rows:
      Uniform: [11.0, 13.4, 13.3, 12.8]
      Alayrac et al.: [11.5, 12.4, 12.8, 12.4]
      JointSeqFL: [27.2, 28.3, 28.9, 29.8]
  - title: F1 with and without state transitions, K = 10
    source: Elhamifar and Naing, ICCV 2019, Table 3
    columns: [Inria, ProceL]
    rows:
      JointSeqFL (beta = 0): [34.7, 27.0]
      JointSeqFL: [37.3, 28.3]
  - title: Completion F1 on Inria by steps seen
    source: Naing and Elhamifar, BMVC 2020, Table 1
    columns: [2 seen, 4 seen, 6 seen]
    rows:
      Uniform: [26.4, 35.2, 40.0]
      Unsup-FL: [24.1, 31.6, 38.9]
      Unsup-LC: [26.7, 35.1, 41.0]
      dppLSTM: [21.8, 32.3, 46.7]
      SPS-FL: [35.1, 49.8, 59.5]
      SPS-LC: [47.9, 58.0, 62.1]
  - title: Completion F1 on Breakfast by steps seen
    source: Naing and Elhamifar, BMVC 2020, Table 1
    columns: [20% seen, 40% seen, 60% seen, 80% seen]
    rows:
      Uniform: [45.9, 46.3, 47.5, 48.2]
      Unsup-FL: [43.0, 43.6, 46.7, 47.8]
      Unsup-LC: [48.3, 48.3, 48.8, 49.1]
      dppLSTM: [40.6, 42.3, 47.1, 47.6]
      SPS-FL: [43.0, 43.9, 46.7, 48.1]
      SPS-LC: [51.8, 53.1, 53.3, 54.7]
  - title: Completion precision and recall on Inria
    source: Naing and Elhamifar, BMVC 2020, Table 2
    columns: [2 seen, 4 seen, 6 seen]
    rows:
      SPS-FL, segment precision: [30.1, 41.4, 47.3]
      SPS-LC, segment precision: [43.6, 48.8, 49.7]
      SPS-FL, action recall: [45.0, 64.7, 83.0]
      SPS-LC, action recall: [57.0, 75.4, 86.1]
  - title: Completion F1 on Inria by the losses used, 2 seen
    source: Naing and Elhamifar, BMVC 2020, Table 2
    columns: [SPS-LC, SPS-FL]
    corner: Losses
    rows:
      Autoencoder: [26.7, 24.1]
      Encoding: [28.1, 25.9]
      Dissimilarity: [27.8, 26.2]
      Autoencoder and encoding: [33.4, 23.7]
      Autoencoder and dissimilarity: [32.0, 28.1]
      All three: [47.9, 35.1]
