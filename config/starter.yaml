# Settings for: sits analyze transcripts --out results --config config.yaml
# Every key is optional, and paths start from the directory where you run the command.
# The same lines work as a data set's entry in the workflow's config.
version: 1

title: Town council meetings (invented)
seed: 1
chains: 10

read:
  speakers: speakers.csv  # aliases, roles and parties; leave out to be given a sheet to edit
  # columns: {speaker: Name, text: Utterance}  # for tables with unusual headings
  # exclude: ["notes*"]

prepare:
  language: en
  stop_words: []  # left out on top of the language's own list
  min_tokens: 5  # shorter turns are not modelled

runs:
  - model: ensemble
    granularity: auto  # finest, finer, coarser, coarsest; or `segments: 6` per conversation

# Your own labels, to score the results against.
boundaries: boundaries.csv  # conversation, turn
influencers: influencers.csv  # conversation, speaker

sensitivity: false  # true: rerun under other settings, and show how the ranking moves
