# The config, and the functions that give each rule its inputs and its job description.
#
# A job's description lists everything that its output depends on. The description's hash is the
# wildcard `fingerprint` in the output path, so an output is up to date exactly when it exists.

import os
import sys
from contextlib import ExitStack
from pathlib import Path
from threading import Thread, Timer, enumerate as list_threads
from types import SimpleNamespace as Key

from snakemake.exceptions import WorkflowError

from sits.core.errors import InputError
from sits.core.paths import get_resource_path
from sits.core.settings import list_paths
from sits.datasets.names import NAMES
from sits.pipeline import slurm, workdir
from sits.pipeline.config import LABELS, DatasetEntry
from sits.pipeline.datasets import RESULTS, load_config, resolve_dataset
from sits.pipeline.fingerprints import compute_fingerprint, describe_job, get_provenance_versions
from sits.pipeline.job_server import ADDRESS_VARIABLE, start_job_server
from sits.pipeline.publish import OutputDirectory
from sits.pipeline.resources import estimate_chain_resources, estimate_shard_resources
from sits.pipeline.shard_plan import SAMPLE, SIZES, plan_shards
from sits.subgroups.settings import SubgroupSettings

try:
    overrides = workflow.config_settings.overwrite_config
    _, user_datasets = load_config(overrides, "config/config.yaml")
    paper_config, paper_entries = load_config(overrides, "config/paper.yaml")
    for dataset in user_datasets.values() if workflow.is_main_process else []:
        dataset.validate_paths()
except InputError as error:
    raise WorkflowError(str(error)) from None

PYTHON = sys.executable
FORUMS, training = "corpus+forums", paper_config.training
paper_datasets = {f"paper+{name}": dataset for name, dataset in paper_entries.items()}
entries = {f"corpus+{name}": DatasetEntry(public=name) for name in NAMES}
entries |= {FORUMS: paper_config.forums} if paper_config.forums else {}
datasets = {name: resolve_dataset(paper_config, name, entry) for name, entry in entries.items()}
datasets |= user_datasets | paper_datasets
experiment_corpora = [name for name in ("corpus+icsi-all", FORUMS) if name in datasets]
publications, cleanup = {}, ExitStack()  # By target: its destination and receipt, once known
SHARD = r"[\w-]+@\w+"  # The name of a shard as a data set
SHARD_RESOURCES = dict(
    mem_mb=lambda wildcards, attempt: get_shard_resources(wildcards).get_mem_mb(attempt),
    runtime=lambda wildcards, attempt: get_shard_resources(wildcards).get_runtime(attempt),
)


wildcard_constraints:
    dataset=r"[\w+-]+",
    run=r"[\w.-]+",
    source="[0-9a-f]{16}",
    fingerprint="[0-9a-f]{16}",


def get_dataset_name(wildcards):
    """Return the data set's name in the config, also for one of its shards."""
    return wildcards.dataset.partition("@")[0]


def get_dataset(wildcards):
    return datasets[get_dataset_name(wildcards)]


def match_datasets(is_public):
    names = [name for name in datasets if bool(datasets[name].entry.public) == is_public]
    return "|".join(name.replace("+", r"\+") for name in names) or "(?!)"


def describe(name, get_settings=lambda wildcards: {}):
    """Return the function that describes a job of rule `name` by its settings and inputs."""

    def describe_rule(wildcards):
        inputs = filter(callable, getattr(rules, name).input)
        return describe_job(name, get_settings(wildcards), [get(wildcards) for get in inputs])

    return describe_rule


def get_output(producer, wildcards, output=0):
    """Return the current path of an output of the rule `producer`."""
    values = {name: getattr(wildcards, name, None) for name in ("dataset", "run")}
    values["source"] = values["dataset"] and compute_fingerprint(describe_source(wildcards))
    values["fingerprint"] = compute_fingerprint(producer.params.job(wildcards))
    return str(producer.output[output]).format(**values)


def get_read_settings(wildcards):
    dataset = get_dataset(wildcards)
    labels = {name: path for name in LABELS if (path := getattr(dataset.entry, name))}
    sheets = dataset.entry.model_dump(include={"conversations", "participants"})
    paths = dataset.entry.transcripts
    return dict(paths=paths, settings=dataset.read_settings, labels=labels, sheets=sheets)


def get_transcript_files(wildcards):
    # Snakemake would read braces as wildcards. The fingerprint covers every file regardless.
    return [path for path in list_paths(get_read_settings(wildcards)) if "{" not in str(path)]


def describe_source(wildcards):
    if "@" in wildcards.dataset:
        indices = get_shard(wildcards).conversations
        settings = dict(conversations=[indices.start, indices.stop, indices.step])
        return describe_job("extract_shard", settings, [get_unsharded_transcripts(wildcards)])
    settings, name = get_read_settings(wildcards), get_dataset(wildcards).entry.public
    if not name:
        return describe_job("read_transcripts", settings)
    resources = [get_resource_path(kind) for kind in ("datasets", "speakers", "labels")]
    settings = dict(name=name, resources=resources, sheets=settings["sheets"])
    return describe_job("download_dataset", settings)


def get_transcripts(name, output="utterances"):
    return get_output(rules.read_transcripts, Key(dataset=name), output) if name in datasets else []


def get_unsharded_transcripts(wildcards):
    name = get_dataset_name(wildcards)
    return {output: get_transcripts(name, output) for output in ("utterances", "metadata")}


def get_sizes(name):
    """Until the transcripts are read, Snakemake defers the caller, unless it only draws a graph."""
    sizes, is_public = Path(get_transcripts(name)).with_name(SIZES), datasets[name].entry.public
    if not sizes.exists() and workflow.execution_settings:
        reader = checkpoints.download_dataset if is_public else checkpoints.read_transcripts
        reader.get(dataset=name, source=sizes.parents[1].name)
    return sizes


def get_shards(name):
    is_known = name in user_datasets and (sizes := get_sizes(name)).exists()
    return plan_shards(sizes, datasets[name].entry.shard_turns) if is_known else {}


def get_shard(wildcards):
    name, _, label = wildcards.dataset.partition("@")
    return get_shards(name)[label]


def get_shard_resources(wildcards):
    return estimate_shard_resources(get_shard(wildcards))


def expand_shards(runs):
    """Replace each of `runs` by a run per shard, if its data set is sharded."""
    return [
        Key(dataset=name, run=run.run)
        for run in runs
        for name in list_shard_names(run.dataset) or [run.dataset]
    ]


def list_shard_names(name):
    return [f"{name}@{label}" for label in get_shards(name) if label != SAMPLE]


def get_public_corpora(*names):
    return lambda wildcards: [get_transcripts(f"corpus+{name}") for name in names]


def get_adaptation_settings(wildcards):
    entry = get_dataset(wildcards).entry
    return dict(labels=entry.train, settings=entry.prepare)


def get_shift_model(wildcards):
    is_adapted, whole = get_dataset(wildcards).entry.train, Key(dataset=get_dataset_name(wildcards))
    return get_output(rules.adapt_shift_model, whole) if is_adapted else []


def get_prepare_settings(wildcards):
    return dict(settings=get_dataset(wildcards).get_run(wildcards.run)[0])


def get_corpus(wildcards):
    """Runs with the main run's `prepare` settings share its corpus."""
    main = Key(dataset=wildcards.dataset, run="main")
    is_shared = get_prepare_settings(wildcards) == get_prepare_settings(main)
    return get_output(rules.prepare_corpus, main if is_shared else wildcards)


def get_tokens(wildcards):
    """Until the corpus exists, Snakemake defers the caller, unless it only draws a graph."""
    tokens = Path(get_corpus(wildcards)).with_name("tokens.npz")
    if not tokens.exists() and workflow.execution_settings:
        dataset, source, _, run, digest = tokens.relative_to(workdir.WORK).parent.parts
        preparer = checkpoints.prepare_shard if "@" in dataset else checkpoints.prepare_corpus
        preparer.get(dataset=dataset, source=source, run=run, fingerprint=digest)
    return tokens


def describe_chain(wildcards):
    dataset, tokens = get_dataset(wildcards), get_tokens(wildcards)
    checksum = workdir.read_checksums(tokens.parent)[tokens.name] if tokens.exists() else None
    settings = dict(settings=dataset.get_run(wildcards.run)[1], seed=dataset.seed)
    return describe_job("sample_chain", settings, [checksum])


def get_chains(wildcards):
    values = dict(dataset=wildcards.dataset, run=wildcards.run)
    values["fingerprint"] = compute_fingerprint(describe_chain(wildcards))
    chain_count = get_dataset(wildcards).count_chains(wildcards.run)
    return expand(rules.sample_chain.output, **values, index=range(chain_count))


def get_chain_resources(wildcards):
    _, model = get_dataset(wildcards).get_run(wildcards.run)
    return estimate_chain_resources(get_tokens(wildcards), model)


def get_agreement(wildcards):
    is_tagged = get_dataset(wildcards).tags_agreement
    return get_output(rules.tag_agreement, wildcards) if is_tagged else []


def get_subgroup_settings(wildcards):
    dataset = datasets.get(getattr(wildcards, "dataset", FORUMS))
    return dict(settings=dataset and dataset.entry.subgroups or SubgroupSettings())


def get_subgroups(wildcards):
    is_enabled = get_dataset(wildcards).entry.subgroups
    return get_output(rules.detect_subgroups, wildcards) if is_enabled else []


def list_runs(name, with_variants=False):
    dataset = datasets[name]
    labels = [dataset.main_run, *dataset.variants] if with_variants else dataset.runs
    return [Key(dataset=name, run=label) for label in labels]


def get_fits(runs):
    return dict(corpora=list(map(get_corpus, runs)), chains=flatten(map(get_chains, runs)))


def get_sensitivity_inputs(wildcards):
    return get_fits(expand_shards(list_runs(wildcards.dataset, with_variants=True)))


def get_sensitivity(wildcards):
    dataset = get_dataset(wildcards)
    is_shown = dataset.entry.sensitivity and wildcards.run == dataset.main_run
    return get_output(rules.measure_sensitivity, wildcards) if is_shown else []


def get_report_settings(wildcards):
    dataset = get_dataset(wildcards)
    settings = dict(title=dataset.entry.title or dataset.name, versions=get_provenance_versions())
    return settings | dict(issues=dataset.entry.issues, regressions=dataset.entry.regressions)


def count_report_threads(wildcards):
    """A second core is idle part of the time, so take it only if no other report needs it."""
    report_count = sum(len(dataset.runs) for dataset in user_datasets.values())
    core_count = workflow.resource_settings.cores or 1
    return 2 if workflow.local_exec and core_count >= 2 * report_count else 1


def get_issue_settings(wildcards):
    entry = get_dataset(wildcards).entry
    return dict(prepare=entry.prepare, issues=entry.issues)


def get_issue_definition(wildcards):
    return get_output(rules.define_issues, Key(dataset=f"{get_dataset_name(wildcards)}@{SAMPLE}"))


def get_shard_inputs(wildcards):
    shards = expand_shards([wildcards])
    summaries = [get_output(rules.summarise_shard, shard) for shard in shards]
    return get_fits(shards) | dict(summaries=summaries)


def get_speaker_tables(wildcards):
    is_sharded = get_shards(wildcards.dataset)
    producer = rules.combine_shards if is_sharded else rules.write_tables_and_figures
    return [get_output(producer, run, "speakers") for run in list_runs(wildcards.dataset)]


def get_summary_inputs(wildcards):
    runs, is_tagged = list_runs(wildcards.dataset), get_dataset(wildcards).entry.agreement
    inputs = dict(corpus=get_corpus(runs[0]), chains=flatten(map(get_chains, runs)))
    return inputs | dict(agreement=get_agreement(wildcards) if is_tagged else [])


def get_forums(wildcards):
    return {output: get_transcripts(FORUMS, output) for output in ("utterances", "metadata")}


def get_paper_inputs(wildcards):
    for name in experiment_corpora:  # Their checkpoints must end before any chain starts
        get_sizes(name)
    summaries = [get_output(rules.summarise_runs, Key(dataset=name)) for name in paper_datasets]
    inputs = dict(summaries=summaries, galley=get_output(rules.reproduce_galley, Key()))
    return inputs | dict(dasigi=get_output(rules.reproduce_dasigi, Key()))


def get_paper_settings(wildcards):
    names = {d.name: (d.entry.title or d.name, d.entry.public) for d in paper_datasets.values()}
    return dict(datasets=names, versions=get_provenance_versions())


def list_publications(target):
    """Return the destination of `target`, and each result's subdirectory there."""
    name = Path(target).name
    if name != target:
        return RESULTS / target, {get_output(rules.measure_sensitivity, Key(dataset=name)): "."}
    if name not in user_datasets:
        producer = "write_paper_results" if name == "paper" else f"train_{name.split('_')[0]}"
        return RESULTS / target, {get_output(getattr(rules, producer), Key()): "."}
    dataset, (main, *others) = datasets[name], get_speaker_tables(Key(dataset=name))
    results = {main: "."} | {path: f"models/{Path(path).parents[1].name}" for path in others}
    if others:
        results[get_output(rules.compare_runs, Key(dataset=name))] = "models"
    if dataset.entry.train:
        results[get_shift_model(Key(dataset=name))] = "training"
    if not dataset.entry.public:
        outputs = ["summary"] if dataset.read_settings.speakers else ["summary", "sheet"]
        results |= {get_transcripts(name, output): "." for output in outputs}
    return dataset.output_directory, results


def get_publish_settings(wildcards):
    destination, results = list_publications(wildcards.target)
    return dict(destination=str(destination), subdirectories=list(results.values()))


def request_results(targets):
    """One function for all `targets`, so that no chain starts before every corpus is valid."""

    def get_receipts(wildcards):
        publications.update(dict.fromkeys(targets))
        for target in targets:
            destination = list_publications(target)[0]
            fingerprint = compute_fingerprint(rules.publish.params.job(Key(target=target)))
            directory = workdir.WORK / "published" / target / fingerprint
            receipt = OutputDirectory(destination).find_receipt(directory)
            publications[target] = destination, Path(receipt)
            yield receipt

    return get_receipts


def request_transcripts(names):
    """Request every data set's utterances at once, so that the checkpoints run in parallel."""
    return lambda wildcards: list(map(get_transcripts, names))


def request_corpora(names, with_variants=False):
    """Request every corpus at once, so that the checkpoints run in parallel."""
    runs = [list_runs(name, with_variants or datasets[name].entry.sensitivity) for name in names]

    def get_corpora(wildcards):
        samples = [Key(dataset=f"{name}@{SAMPLE}") for name in names if get_shards(name)]
        corpora = sorted(set(map(get_corpus, expand_shards(sum(runs, [])))))
        return corpora + [get_output(rules.extract_shard, sample) for sample in samples]

    return get_corpora


def start_run():
    global lock
    try:
        lock = workdir.begin_run()
    except InputError as error:
        raise WorkflowError(str(error)) from None
    if workflow.local_exec:
        cleanup.enter_context(start_job_server())
    else:
        os.environ.pop(ADDRESS_VARIABLE, None)
    if status_command := getattr(workflow.executor_settings, "status_command", None):
        if status_command == "sacct" and not slurm.has_accounting():
            raise WorkflowError("SLURM has no accounting here. Add --slurm-status-command squeue.")
        Thread(target=slurm.requeue_preempted_jobs, daemon=True).start()


def stop_job_server():
    cleanup.close()


def finish_run():
    # The scheduler leaves timers for its rate limit, and the process would wait for them.
    for timer in filter(lambda thread: isinstance(thread, Timer), list_threads()):
        timer.cancel()
    for target, publication in sorted(publications.items()):
        if publication and publication[1].exists():
            print(f"Results are in {publication[0]}/", file=sys.stderr)
        elif not (workflow.dag_settings.until or workflow.dag_settings.omit_from):
            raise WorkflowError(f"Snakemake stopped before '{target}' was published. Run it again.")


def print_job_errors():
    for status in workdir.read_statuses():
        if "error" in status:
            print(f"\n{status['error']}", file=sys.stderr)
