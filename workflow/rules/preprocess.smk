# From raw transcripts to utterances, and from those to the tokens that the samplers read.
# The first two are checkpoints, because the number of turns decides the number of shards.


checkpoint download_dataset:
    """Download a public corpus, verify its checksums and parse it."""
    output:
        utterances="results/work/{dataset}/{source}/transcripts/utterances.parquet",
        metadata=directory("results/work/{dataset}/{source}/transcripts/metadata"),
    log:
        "results/work/logs/{dataset}/{source}/transcripts.log",
    wildcard_constraints:
        dataset=match_datasets(is_public=True),
    params:
        job=describe_source,
    shell:
        "{PYTHON:q} -P -m sits.pipeline download-dataset"
        " --output {output:q} <<< {params.job:q} 2> {log:q}"


checkpoint read_transcripts:
    """Read the user's transcripts, speaker sheet and labels."""
    input:
        get_transcript_files,
    output:
        utterances="results/work/{dataset}/{source}/transcripts/utterances.parquet",
        metadata=directory("results/work/{dataset}/{source}/transcripts/metadata"),
        summary="results/work/{dataset}/{source}/transcripts/reading.txt",
        sheet="results/work/{dataset}/{source}/transcripts/speaker_sheet.csv",
    log:
        "results/work/logs/{dataset}/{source}/transcripts.log",
    wildcard_constraints:
        dataset=match_datasets(is_public=False),
    params:
        job=describe_source,
    shell:
        "{PYTHON:q} -P -m sits.pipeline read-transcripts"
        " --output {output:q} <<< {params.job:q} 2> {log:q}"


# A checkpoint, because chains are fingerprinted by the content of tokens.npz: an edit that
# leaves the tokens unchanged, such as a speaker's party, reruns no chain.
checkpoint prepare_corpus:
    """Tokenise the utterances."""
    input:
        utterances="results/work/{dataset}/{source}/transcripts/utterances.parquet",
        metadata="results/work/{dataset}/{source}/transcripts/metadata",
        model=get_shift_model,
    output:
        corpus="results/work/{dataset}/{source}/corpus/{run}/{fingerprint}/corpus.json",
        tokens="results/work/{dataset}/{source}/corpus/{run}/{fingerprint}/tokens.npz",
    log:
        "results/work/logs/{dataset}/{source}/corpus/{run}/{fingerprint}.log",
    params:
        job=describe("prepare_corpus", get_prepare_settings),
    shell:
        "{PYTHON:q} -P -m sits.pipeline prepare-corpus --utterances {input.utterances:q}"
        " --metadata {input.metadata:q} --model {input.model:q}"
        " --output {output:q} <<< {params.job:q} 2> {log:q}"
