# Who sides with whom.


rule detect_subgroups:
    """Assign each conversation's speakers to sides."""
    input:
        utterances="results/work/{dataset}/{source}/transcripts/utterances.parquet",
        metadata="results/work/{dataset}/{source}/transcripts/metadata",
        agreement=get_agreement,
    output:
        "results/work/{dataset}/{source}/subgroups/{fingerprint}/subgroups.parquet",
    log:
        "results/work/logs/{dataset}/{source}/subgroups/{fingerprint}.log",
    priority: 1
    params:
        job=describe("detect_subgroups", get_subgroup_settings),
    shell:
        "{PYTHON:q} -P -m sits.pipeline detect-subgroups --utterances {input.utterances:q}"
        " --metadata {input.metadata:q}"
        " --agreement {input.agreement:q} --output {output:q} <<< {params.job:q} 2> {log:q}"
