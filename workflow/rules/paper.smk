# From the chains of config/paper.yaml to the papers' tables, figures and claims.


rule summarise_runs:
    """Reduce a data set's chains to what the tables of Nguyen et al. 2014 need."""
    input:
        unpack(get_summary_inputs),
        metadata="results/work/{dataset}/{source}/transcripts/metadata",
    output:
        directory("results/work/{dataset}/{source}/summary/{fingerprint}/tables"),
    log:
        "results/work/logs/{dataset}/{source}/summary/{fingerprint}.log",
    priority: 1
    params:
        job=describe("summarise_runs"),
    shell:
        "{PYTHON:q} -P -m sits.pipeline summarise-runs --corpus {input.corpus:q}"
        " --chains {input.chains:q} --metadata {input.metadata:q} --agreement {input.agreement:q}"
        " --output {output:q} <<< {params.job:q} 2> {log:q}"


rule reproduce_galley:
    """Run the experiments of Galley et al. 2004."""
    input:
        utterances=get_public_corpora("icsi-all"),
    output:
        "results/work/paper/galley/{fingerprint}/results.json",
    log:
        "results/work/logs/paper/galley/{fingerprint}.log",
    priority: 1
    params:
        job=describe("reproduce_galley", lambda wildcards: dict(settings=paper_config.galley)),
    shell:
        "{PYTHON:q} -P -m sits.pipeline reproduce-galley --utterances {input.utterances:q}"
        " --output {output:q} <<< {params.job:q} 2> {log:q}"


rule reproduce_dasigi:
    """Run the experiments of Dasigi et al. 2012."""
    input:
        unpack(get_forums),
    output:
        "results/work/paper/dasigi/{fingerprint}/results.json",
    log:
        "results/work/logs/paper/dasigi/{fingerprint}.log",
    priority: 1
    params:
        job=describe("reproduce_dasigi", get_subgroup_settings),
    shell:
        "{PYTHON:q} -P -m sits.pipeline reproduce-dasigi --utterances {input.utterances:q}"
        " --metadata {input.metadata:q} --output {output:q} <<< {params.job:q} 2> {log:q}"


rule write_paper_results:
    """Write every table and figure, and a page that checks the claims."""
    input:
        unpack(get_paper_inputs),
    output:
        page="results/work/paper/report/{fingerprint}/report.html",
        claims="results/work/paper/report/{fingerprint}/claims.csv",
    log:
        "results/work/logs/paper/report/{fingerprint}.log",
    params:
        job=describe("write_paper_results", get_paper_settings),
    shell:
        "{PYTHON:q} -P -m sits.pipeline write-paper-results --summaries {input.summaries:q}"
        " --galley {input.galley:q} --dasigi {input.dasigi:q}"
        " --output {output:q} <<< {params.job:q} 2> {log:q}"
