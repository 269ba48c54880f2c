# Who steers a conversation: the whole workflow. See docs/workflow.md and docs/architecture.md.
#
#   snakemake --cores all               the data sets of config/config.yaml
#   snakemake --cores all sensitivity   how their rankings change with the settings
#   snakemake --cores all paper         the papers' tables, by config/paper.yaml

from snakemake.utils import min_version

from sits.pipeline.datasets import find_config_file

min_version("9.27")


configfile: find_config_file("config/config.yaml")


report: "workflow/report/workflow.rst"


# Every output path contains a fingerprint of its inputs, so modification times are ignored.
# Every rule that can run beside a checkpoint must then be one too: if another job's output appears
# while Snakemake (9.27) updates the DAG, it drops the target until the next update.
inputflags:
    ancient,


include: "workflow/rules/common.smk"
include: "workflow/rules/preprocess.smk"
include: "workflow/rules/sample.smk"
include: "workflow/rules/agreement.smk"
include: "workflow/rules/subgroups.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/shards.smk"
include: "workflow/rules/paper.smk"
include: "workflow/rules/train.smk"


rule all:
    default_target: True
    input:
        request_transcripts(user_datasets),
        request_corpora(user_datasets),
        request_results(user_datasets),


rule sensitivity:
    input:
        request_transcripts(user_datasets),
        request_corpora(user_datasets, with_variants=True),
        request_results([f"sensitivity/{name}" for name in user_datasets]),


rule paper:
    input:
        request_transcripts(experiment_corpora),
        request_corpora(paper_datasets),
        request_results(["paper"]),


# Only chains, and the stages of a shard, go to a cluster.
workflow.localrules(*(each.name for each in workflow.rules if each.name not in slurm.CLUSTER_RULES))


onstart:
    start_run()


onsuccess:
    stop_job_server()
    finish_run()


onerror:
    stop_job_server()
    print_job_errors()
