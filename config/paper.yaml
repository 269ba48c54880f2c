# The runs behind `make paper`: Nguyen et al. 2014 on public data. docs/paper.md explains them, and
# docs/config.md the keys. For a quick trial, shorten every run at once:
#
#   snakemake --cores all paper --config chains=3 iterations=300 restarts=2
version: 1
seed: 1
chains: 10

datasets:
  icsi:
    title: ICSI meetings
    public: icsi  # the 25 segmented meetings; icsi75 fits on all 75 and scores the same 25
    # Unless a run says otherwise: 5,000 iterations, a burn-in of 500 and a lag of 25 (section 5.1).
    runs: &segmenters
      - {model: texttiling}
      - {model: p-nospeaker-single, topics: [25, 50, 100]}
      - {model: p-nospeaker-all, topics: [25, 50, 100]}
      - {model: p-sits, topics: [25, 50, 100]}
      - {model: np-hmm}
      - {model: np-sits}
      - {model: np-sits, paths: exact, name: np-sits-exact}
      - {model: ensemble}

  debates2008:
    title: 2008 debates
    public: debates2008
    runs:
      - {model: texttiling}
      - {model: p-nospeaker-single, topics: [25, 50, 100]}
      - {model: p-nospeaker-all, topics: [25, 50, 100]}
      - {model: p-sits, topics: [25, 50, 100]}
      - {model: np-hmm}
      - {model: np-sits}
      - {model: np-sits, paths: exact, name: np-sits-exact}
      - {model: ensemble}
      # A run that differs from another only in its start is compared with it.
      - {model: p-sits, topics: 25, start: all, name: p-sits-k25-from-all}
      - {model: np-sits, start: all, name: np-sits-from-all}

  primaries:
    title: 2012 Republican primary debates
    public: primaries
    runs:
      - {model: np-sits}

  debates:
    title: Debates of 1960-2016
    public: debates
    runs:
      - {model: np-sits}

  ami:
    title: AMI meetings
    public: ami
    agreement: true  # tag it, for the influence score
    runs:
      - &influence {model: np-sits, iterations: 1000, burn_in: 200, lag: 20}  # section 7.3
      - &comparison {model: p-sits, topics: 25, iterations: 1000, burn_in: 200, lag: 20}
      - {model: ensemble}

  committees:
    title: Parliamentary committees
    public: committees
    runs:
      - *comparison
      - {model: ensemble}

  gap:
    title: GAP groups
    public: gap
    agreement: true
    runs:
      - *influence
      - {model: ensemble}

  # If you have the paper's own corpora, these entries give its Tables 1 and 6 to 9. Keep the names.
  #
  # crossfire:
  #   title: Crossfire
  #   transcripts: data/crossfire/
  #   read: {split_at_breaks: true}  # a conversation between two commercial breaks
  #   influencers: data/crossfire_influencers.csv  # conversation, speaker
  #   runs: [*influence]
  #
  # wikipedia:
  #   title: Wikipedia discussions
  #   transcripts: data/wikipedia.csv  # conversation, id, reply_to, speaker, text
  #   influencers: data/wikipedia_influencers.csv
  #   runs: [*influence]
  #
  # And with the debates' original topic codes, Table 5 and its claims:
  #
  # coded-debates:
  #   transcripts: data/debates/
  #   topic_codes: data/debate_codes.csv  # conversation, turn, type (Q or R), codes
  #   runs: *segmenters

# Threads with their authors' sides, for the table of Dasigi et al. 2012 (docs/subgroups.md):
#
# forums:
#   transcripts: data/forums/posts.jsonl.gz
#   sides: data/forums/sides.csv  # conversation, speaker, side
