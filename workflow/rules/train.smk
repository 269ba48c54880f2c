# Adapting the shift model to a study, and training the shipped weights. To use retrained weights,
# copy them from results/NAME_training/ into the package.


checkpoint adapt_shift_model:
    """Adapt the shift model to the labels under the data set's `train`."""
    input:
        utterances="results/work/{dataset}/{source}/transcripts/utterances.parquet",
        metadata="results/work/{dataset}/{source}/transcripts/metadata",
    output:
        "results/work/{dataset}/{source}/adaptation/{fingerprint}/shift_model.npz",
    log:
        "results/work/logs/{dataset}/{source}/adaptation/{fingerprint}.log",
    params:
        job=describe("adapt_shift_model", get_adaptation_settings),
    shell:
        "{PYTHON:q} -P -m sits.pipeline adapt-shift-model --utterances {input.utterances:q}"
        " --metadata {input.metadata:q}"
        " --output {output:q} <<< {params.job:q} 2> {log:q}"


rule train_agreement:
    """Train the addressee ranker and the agreement tagger."""
    input:
        mrda=get_public_corpora("icsi-all"),
        moderated=get_public_corpora("debates", "primaries", "committees"),
    output:
        timed="results/work/training/agreement/{fingerprint}/timed.npz",
        text="results/work/training/agreement/{fingerprint}/text.npz",
    log:
        "results/work/logs/training/agreement/{fingerprint}.log",
    params:
        job=describe("train_agreement", lambda wildcards: dict(tables=training.agreement)),
    shell:
        "{PYTHON:q} -P -m sits.pipeline train-agreement --mrda {input.mrda:q}"
        " --moderated {input.moderated:q}"
        " --output {output:q} <<< {params.job:q} 2> {log:q}"


rule train_subgroups:
    """Train the weights that sign the exchanges between two people."""
    input:
        unpack(get_forums),
    output:
        "results/work/training/subgroups/{fingerprint}/exchange_weights.json",
    log:
        "results/work/logs/training/subgroups/{fingerprint}.log",
    params:
        job=describe("train_subgroups"),
    shell:
        "{PYTHON:q} -P -m sits.pipeline train-subgroups --utterances {input.utterances:q}"
        " --metadata {input.metadata:q} --output {output:q} <<< {params.job:q} 2> {log:q}"


rule train_shifts:
    """Train the default model's evidence for a shift."""
    input:
        get_public_corpora("debates", "primaries", "committees"),
    output:
        "results/work/training/shifts/{fingerprint}/model.npz",
    log:
        "results/work/logs/training/shifts/{fingerprint}.log",
    params:
        job=describe("train_shifts", lambda wildcards: dict(labelled=training.shifts)),
    shell:
        "{PYTHON:q} -P -m sits.pipeline train-shifts"
        " --output {output:q} <<< {params.job:q} 2> {log:q}"


rule train_vectors:
    """Derive static word vectors from a sentence encoder on the model hub."""
    input:
        get_public_corpora("ami", "committees", "primaries"),
    output:
        "results/work/training/vectors/{fingerprint}/english.npz",
    log:
        "results/work/logs/training/vectors/{fingerprint}.log",
    params:
        job=describe("train_vectors"),
    shell:
        "{PYTHON:q} -P -m sits.pipeline train-vectors"
        " --output {output:q} <<< {params.job:q} 2> {log:q}"


rule agreement_models:
    input:
        request_results(["agreement_training"]),


rule subgroup_weights:
    input:
        request_results(["subgroups_training"]),


rule shift_weights:
    input:
        request_results(["shifts_training"]),


rule word_vectors:
    input:
        request_results(["vectors_training"]),
