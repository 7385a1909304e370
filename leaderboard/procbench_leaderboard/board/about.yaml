# What the board says in words. Anything that isn't listed here is shown by its name alone.

tracks:
  discovery:
    summary: Find the steps that a task's unlabelled videos share, and label every moment. K is the number of steps.
  completion:
    summary: Given one segment from a few of a video's steps, pick a segment from each of its other steps.
  recognition:
    summary: Learn from some people's videos, of which a few or none are labelled, and label a new person's video alone.
    featured: 3 labelled  # The setting that stands for the track in the first table.

metrics:
  jaccard: For each true step, the time that it shares with its prediction over the time that either covers; then the mean over steps.
  strict_jaccard: The same as jaccard, but each cluster beyond the true number counts as a step that scored 0.
  completion_f1: The harmonic mean of the share of steps that got a segment, and the share of segments assigned to their own step.
  step_f1: F1 of finding each step in each video, judged by one instant of each cluster.
  step_precision: The share of predicted steps whose instant lies in the right step.
  step_recall: The share of true steps that hold their cluster's instant.
  segment_precision: The share of the true steps' time that is given to the right step.
  frame_f1: F1 over time, where background is neither predicted nor sought.
  mof: The share of all time that is labelled right, background included.
  action_recall: The share of a video's steps that got a segment.
  unseen_recall: The share of the steps that weren't shown that got a segment.

datasets:
  captaincook4d:
    title: CaptainCook4D
    features:
      features-768: {short: video, kind: "Cooking from a head camera, with skipped and reordered steps"}
  50salads:
    title: 50 Salads
    features:
      cnn-128: {short: CNN, kind: "Cooking from a fixed camera, in a loose order"}
      accelerometer-30: {short: sensors, kind: "The same cooking, from accelerometers on the utensils"}
  openpack:
    title: OpenPack
    kind: One worker packing boxes in a regular order, from worn motion sensors
  breakfast: {title: Breakfast}
  crosstask: {title: CrossTask}
  inria: {title: Inria}
  procel: {title: ProceL}

# procbench's own methods. The others are baselines or come from papers.
own_methods: [keystep, keystep-completion]

# The releases in which a method's name meant another algorithm than it does now.
other_algorithm_in:
  keystep: [0.1.0]
