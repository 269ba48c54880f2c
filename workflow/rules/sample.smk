# A job per data set, run (model and topic count) and chain. These jobs go to a cluster.


rule sample_chain:
    """Run one Gibbs chain. Its numbers depend on the seed and its index alone."""
    input:
        tokens=get_tokens,
    output:
        "results/work/{dataset}/chains/{run}/{fingerprint}/{index}/chain.npz",
    log:
        "results/work/logs/{dataset}/chains/{run}/{fingerprint}/{index}.log",
    wildcard_constraints:
        dataset=r"[\w+@-]+",
    group:
        lambda wildcards: get_chain_resources(wildcards).group
    resources:
        mem_mb=lambda wildcards, attempt: get_chain_resources(wildcards).get_mem_mb(attempt),
        runtime=lambda wildcards, attempt: get_chain_resources(wildcards).get_runtime(attempt),
    params:
        job=describe_chain,
    shell:
        "{PYTHON:q} -P -m sits.pipeline sample-chain --tokens {input.tokens:q}"
        " --index {wildcards.index} --output {output:q} <<< {params.job:q} 2> {log:q}"
