# Chains and the stages of shards go to SLURM; the other jobs run where Snakemake does.
# See docs/slurm.md.
executor: slurm
jobs: 200
retries: 2  # each doubles the memory and the time asked for
latency-wait: 60
slurm-requeue: true  # a pre-empted chain resumes from its checkpoint

# Short chains share a job, five to one core, since a job takes seconds to start.
cores: 1
group-components: [short=5]
local-cores: 2

# Name yours here, or pass them after --default-resources.
# default-resources:
#   slurm_account: my-project
#   slurm_partition: compute

# As in the default profile.
rerun-triggers: [mtime]
ignore-incomplete: true
nolock: true
scheduler: greedy
