# An output's path contains a fingerprint of its inputs, and it appears atomically, so Snakemake's
# own records of settings and of unfinished jobs would only cause needless reruns.
rerun-triggers: [mtime]
ignore-incomplete: true
# The workflow takes its own lock, which a crash does not leave behind.
nolock: true
# The default scheduler starts a solver for each decision, which takes longer than a short chain.
scheduler: greedy
# Unlike `cores: all`, this respects a container's CPU quota.
__use_yte__: true
__definitions__: [from joblib import cpu_count]
cores: ?cpu_count()
