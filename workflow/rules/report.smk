# From chains to tables, figures and reports, and from there to results/.

RESULT = dict(caption="../report/results.rst", category="Results", subcategory="{dataset}: {run}")


rule write_tables_and_figures:
    """Pool one run's chains into its tables, figures and report."""
    input:
        corpus=get_corpus,
        chains=get_chains,
        metadata="results/work/{dataset}/{source}/transcripts/metadata",
        agreement=get_agreement,
        subgroups=get_subgroups,
        sensitivity=get_sensitivity,
    output:
        page=report(
            "results/work/{dataset}/{source}/reports/{run}/{fingerprint}/report.html",
            **RESULT,
        ),
        speakers=report(
            "results/work/{dataset}/{source}/reports/{run}/{fingerprint}/speakers.csv",
            **RESULT,
        ),
        turns="results/work/{dataset}/{source}/reports/{run}/{fingerprint}/turns.csv",
        tables=directory("results/work/{dataset}/{source}/reports/{run}/{fingerprint}/tables"),
        figures=report(
            directory("results/work/{dataset}/{source}/reports/{run}/{fingerprint}/figures"),
            patterns=["{name}.png"],
            **RESULT,
        ),
    log:
        "results/work/logs/{dataset}/{source}/reports/{run}/{fingerprint}.log",
    priority: 1
    threads: count_report_threads
    params:
        job=describe("write_tables_and_figures", get_report_settings),
    shell:
        "{PYTHON:q} -P -m sits.pipeline write-tables-and-figures --corpus {input.corpus:q}"
        " --chains {input.chains:q} --metadata {input.metadata:q} --agreement {input.agreement:q}"
        " --subgroups {input.subgroups:q} --sensitivity {input.sensitivity:q} --threads {threads}"
        " --output {output:q} <<< {params.job:q} 2> {log:q}"


rule compare_runs:
    """Concatenate the runs' speaker and score tables."""
    input:
        speakers=get_speaker_tables,
    output:
        report(
            "results/work/{dataset}/{source}/comparison/{fingerprint}/speakers.csv",
            caption="../report/comparison.rst",
            category="Models compared",
        ),
    log:
        "results/work/logs/{dataset}/{source}/comparison/{fingerprint}.log",
    params:
        job=describe("compare_runs"),
    shell:
        "{PYTHON:q} -P -m sits.pipeline compare-runs --speakers {input.speakers:q}"
        " --output {output:q} <<< {params.job:q} 2> {log:q}"


rule measure_sensitivity:
    """Compare the main run's ranking with those under neighbouring settings."""
    input:
        unpack(get_sensitivity_inputs),
    output:
        table="results/work/{dataset}/{source}/sensitivity/{fingerprint}/sensitivity.csv",
        verdict="results/work/{dataset}/{source}/sensitivity/{fingerprint}/sensitivity.txt",
    log:
        "results/work/logs/{dataset}/{source}/sensitivity/{fingerprint}.log",
    params:
        job=describe("measure_sensitivity"),
    shell:
        "{PYTHON:q} -P -m sits.pipeline measure-sensitivity --corpora {input.corpora:q}"
        " --chains {input.chains:q} --output {output:q} <<< {params.job:q} 2> {log:q}"


# The published files are not declared as outputs: Snakemake would delete them before the job
# runs, and with them a user's edits.
rule publish:
    """Copy results to results/TARGET/ or to the data set's `out`."""
    input:
        results=lambda wildcards: list(list_publications(wildcards.target)[1]),
    output:
        "results/work/published/{target}/{fingerprint}/{attempt}/receipt.json",
    log:
        "results/work/logs/published/{target}/{fingerprint}/{attempt}.log",
    params:
        job=describe("publish", get_publish_settings),
    shell:
        "{PYTHON:q} -P -m sits.pipeline publish --results {input.results:q}"
        " --output {output:q} <<< {params.job:q} 2> {log:q}"
