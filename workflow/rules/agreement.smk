# Who agrees and disagrees with whom.


rule tag_agreement:
    """Find each spurt's addressee, and whether it agrees."""
    input:
        utterances="results/work/{dataset}/{source}/transcripts/utterances.parquet",
        metadata="results/work/{dataset}/{source}/transcripts/metadata",
    output:
        "results/work/{dataset}/{source}/agreement/{fingerprint}/agreement.parquet",
    log:
        "results/work/logs/{dataset}/{source}/agreement/{fingerprint}.log",
    priority: 1
    params:
        job=describe("tag_agreement"),
    shell:
        "{PYTHON:q} -P -m sits.pipeline tag-agreement --utterances {input.utterances:q}"
        " --metadata {input.metadata:q}"
        " --output {output:q} <<< {params.job:q} 2> {log:q}"
