"""Captions of the validation tables."""

CAPTIONS = {
    "segmentation": (
        "Topic boundaries against the labels, beside trivial baselines, with 95% intervals. Pk and"
        " WindowDiff are error rates, so lower is better, as it is for EMD-hat. Higher is better"
        " for F1. Rows with the count known were told how many topics there are."
        " Average precision (higher is better) is for the exact turn. The count ratio is expected"
        " over labelled shifts. Misattribution is the share of shifts credited to the wrong"
        " speaker."
    ),
    "speakers": (
        "The share of each speaker's turns that open a topic, by the labels and by the model."
        " Both are over all labelled turns, short ones too."
    ),
    "influence": (
        "How well each way of ranking speakers finds the labelled influencers, with 95% intervals."
        " Higher is better, and an AUC-ROC of 0.5 is chance."
    ),
    "coders": (
        "Agreement between coders on the stretches that both coded. Their Pk and WindowDiff show"
        " how well a model could hope to do."
    ),
    "marks": (
        "The marked turns, by whether the model put a boundary there. Marks are made with the"
        " model's answers in view and on turns that the reader chose, so they are no blind estimate"
        " of its accuracy."
    ),
    "training": (
        "Scores on the labelled turns; those after training come from four-fold cross-validation."
        " Higher is better for average precision, 1 is best for the count ratio, and lower is"
        " better for misattribution."
    ),
    "sides": (
        "The sides that were found, against the labelled ones. An adjusted Rand index of 0 is"
        " chance, and 1 is a perfect match."
    ),
}
