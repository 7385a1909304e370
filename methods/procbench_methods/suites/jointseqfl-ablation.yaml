# JointSeqFL against SeqFL and FL, by beta, and with its paper's vote, on CaptainCook4D and 50 Salads
format_version: 1
rank_by: step_f1
runs:
  - &cook {method: [fl, seqfl, jointseqfl], dataset: captaincook4d, seeds: 5}
  - {<<: *cook, method: jointseqfl, sweep: {beta: [0, 1, 10, 30]}}
  - {<<: *cook, method: jointseqfl, params: {vote: slots}}

  - &salads {method: [fl, seqfl, jointseqfl], dataset: 50salads, seeds: 5}
  - {<<: *salads, method: jointseqfl, sweep: {beta: [0, 1, 10, 30]}}
  - {<<: *salads, method: jointseqfl, params: {vote: slots}}

  - &motion {<<: *salads, options: {features: accelerometer}}
  - {<<: *motion, method: jointseqfl, sweep: {beta: [0, 1, 10, 30]}}
  - {<<: *motion, method: jointseqfl, params: {vote: slots}}
