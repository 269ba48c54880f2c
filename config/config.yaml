# What `make` and `snakemake` run: the example. Edit it for a study of your own; the next run
# redoes exactly what the edit touches. docs/config.md lists every key.
version: 1

seed: 1
chains: 4  # per run; keep the default of 10 for numbers that you will print

# The first run's report is results/NAME/report.html; the others are in results/NAME/models/.
runs:
  - model: ensemble
  - model: p-sits
    topics: [10]  # a run for each number
    iterations: 500  # the paper has 5000
  - model: np-sits
    iterations: 500

datasets:
  council:
    title: Town council meetings (invented)
    transcripts: [resources/example/transcripts]  # files or directories, in any mix of formats
    read:
      speakers: resources/example/speakers.csv  # aliases, roles and parties
    prepare:
      language: en
      min_tokens: 5  # shorter turns are not modelled
    # Optional labels to score the results against.
    boundaries: resources/example/boundaries.csv
    influencers: resources/example/influencers.csv

  forum:
    title: Forum threads (invented)
    transcripts: [resources/example/threads]
    sides: resources/example/sides.csv
    runs:  # a data set may have its own runs, chains and seed
      - model: ensemble
        topics: 10
    chains: 2

  # A public corpus is downloaded by name; docs/data.md lists them.
  # debates:
  #   public: debates2008
