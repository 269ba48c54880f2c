# A corpus of more than `shard_turns` turns. Each shard is a data set named DATASET@NUMBER, which
# goes through the usual rules; these variants of them may run on a cluster. See docs/shards.md.


checkpoint extract_shard:
    """Copy out one shard's conversations, or the sample that defines the issues."""
    input:
        unpack(get_unsharded_transcripts),
    output:
        utterances="results/work/{dataset}/{source}/transcripts/utterances.parquet",
        metadata=directory("results/work/{dataset}/{source}/transcripts/metadata"),
    log:
        "results/work/logs/{dataset}/{source}/transcripts.log",
    wildcard_constraints:
        dataset=SHARD,
    priority: 1
    params:
        job=describe_source,
    shell:
        "{PYTHON:q} -P -m sits.pipeline extract-shard --utterances {input.utterances:q}"
        " --metadata {input.metadata:q} --output {output:q} <<< {params.job:q} 2> {log:q}"


# As prepare_corpus, because `use rule` does not keep a checkpoint.
checkpoint prepare_shard:
    """Tokenise one shard's utterances."""
    input:
        utterances="results/work/{dataset}/{source}/transcripts/utterances.parquet",
        metadata="results/work/{dataset}/{source}/transcripts/metadata",
        model=get_shift_model,
    output:
        corpus="results/work/{dataset}/{source}/corpus/{run}/{fingerprint}/corpus.json",
        tokens="results/work/{dataset}/{source}/corpus/{run}/{fingerprint}/tokens.npz",
    log:
        "results/work/logs/{dataset}/{source}/corpus/{run}/{fingerprint}.log",
    wildcard_constraints:
        dataset=SHARD,
    resources:
        **SHARD_RESOURCES,
    params:
        job=describe("prepare_corpus", get_prepare_settings),
    shell:
        "{PYTHON:q} -P -m sits.pipeline prepare-corpus --utterances {input.utterances:q}"
        " --metadata {input.metadata:q} --model {input.model:q}"
        " --output {output:q} <<< {params.job:q} 2> {log:q}"


use rule tag_agreement as tag_shard_agreement with:
    wildcard_constraints:
        dataset=SHARD,
    resources:
        **SHARD_RESOURCES,


use rule detect_subgroups as detect_shard_subgroups with:
    wildcard_constraints:
        dataset=SHARD,
    resources:
        **SHARD_RESOURCES,


rule define_issues:
    """Define one set of issues for all shards, on a sample of the conversations."""
    input:
        utterances="results/work/{dataset}/{source}/transcripts/utterances.parquet",
        metadata="results/work/{dataset}/{source}/transcripts/metadata",
    output:
        "results/work/{dataset}/{source}/issues/{fingerprint}/word_scores.parquet",
    log:
        "results/work/logs/{dataset}/{source}/issues/{fingerprint}.log",
    wildcard_constraints:
        dataset=SHARD,
    priority: 1
    resources:
        **SHARD_RESOURCES,
    params:
        job=describe("define_issues", get_issue_settings),
    shell:
        "{PYTHON:q} -P -m sits.pipeline define-issues --utterances {input.utterances:q}"
        " --metadata {input.metadata:q} --output {output:q} <<< {params.job:q} 2> {log:q}"


rule summarise_shard:
    """Pool one shard's chains into its segments, topics, influence and issue shares."""
    input:
        corpus=get_corpus,
        chains=get_chains,
        metadata="results/work/{dataset}/{source}/transcripts/metadata",
        agreement=get_agreement,
        subgroups=get_subgroups,
        definition=get_issue_definition,
    output:
        "results/work/{dataset}/{source}/summaries/{run}/{fingerprint}/turns.parquet",
    log:
        "results/work/logs/{dataset}/{source}/summaries/{run}/{fingerprint}.log",
    wildcard_constraints:
        dataset=SHARD,
    priority: 1
    resources:
        **SHARD_RESOURCES,
    params:
        job=describe("summarise_shard"),
    shell:
        "{PYTHON:q} -P -m sits.pipeline summarise-shard --corpus {input.corpus:q}"
        " --chains {input.chains:q} --metadata {input.metadata:q} --agreement {input.agreement:q}"
        " --subgroups {input.subgroups:q} --definition {input.definition:q}"
        " --output {output:q} <<< {params.job:q} 2> {log:q}"


rule combine_shards:
    """Estimate over all shards of one run, and write its tables, figures and report."""
    input:
        unpack(get_shard_inputs),
        definition=get_issue_definition,
        metadata="results/work/{dataset}/{source}/transcripts/metadata",
        sensitivity=get_sensitivity,
    output:
        page=report(
            "results/work/{dataset}/{source}/combined/{run}/{fingerprint}/report.html",
            **RESULT,
        ),
        speakers=report(
            "results/work/{dataset}/{source}/combined/{run}/{fingerprint}/speakers.csv",
            **RESULT,
        ),
    log:
        "results/work/logs/{dataset}/{source}/combined/{run}/{fingerprint}.log",
    params:
        job=describe("combine_shards", get_report_settings),
    shell:
        "{PYTHON:q} -P -m sits.pipeline combine-shards --corpora {input.corpora:q}"
        " --chains {input.chains:q} --summaries {input.summaries:q}"
        " --definition {input.definition:q} --metadata {input.metadata:q}"
        " --sensitivity {input.sensitivity:q} --output {output:q} <<< {params.job:q} 2> {log:q}"
