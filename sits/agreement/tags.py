"""The four tags of a spurt."""

LABELS = ("agree", "disagree", "backchannel", "other")
AGREE, DISAGREE, BACKCHANNEL, OTHER = range(4)
UNLABELLED = -1
