"""Run a command beside a real one-node SLURM: python slurm_node.py SCRATCH COMMAND...

Start it with `unshare --net --pid --fork --mount-proc`, so that the daemons see nothing but their
own loopback and end with it. SITS_SLURM_ROOT names a directory of unpacked Debian packages to use
in place of installed ones.
"""

import os
import shlex
import socket
import subprocess
import sys
import time
from pathlib import Path

CLIENTS = "sacct sacctmgr sbatch scancel scontrol sinfo squeue srun sshare"
CONFIG = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={directory}/munge.sock,cred_expire=10
TrackWCKey=yes
PluginDir={plugins}
PlugStackConfig={directory}/none
StateSaveLocation={directory}/state
SlurmdSpoolDir={directory}/spool
SlurmctldPidFile={directory}/slurmctld.pid
SlurmdPidFile={directory}/slurmd.pid
SlurmctldLogFile={directory}/slurmctld.log
SlurmdLogFile={directory}/slurmd.log
JobCompType=jobcomp/filetxt
JobCompLoc={directory}/jobs.txt
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
ReturnToService=2
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=debug Nodes=ALL Default=YES MaxTime=INFINITE State=UP
PartitionName=other Nodes=ALL MaxTime=INFINITE State=UP
PartitionName=urgent Nodes=ALL MaxTime=INFINITE State=UP PriorityTier=9
"""


def wait_until(condition, service_name):
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            sys.exit(f"{service_name} did not start")
        time.sleep(0.1)


def main(directory, command):
    root = Path(os.environ.get("SITS_SLURM_ROOT", "/"))
    plugins = next(root.glob("usr/lib/*/slurm-wlm"))
    for name in ("bin", "state", "spool"):
        (directory / name).mkdir(parents=True)
    host = socket.gethostname().partition(".")[0]
    (directory / "slurm.conf").write_text(
        CONFIG.format(host=host, directory=directory, plugins=plugins)
    )

    # Wrappers, because Snakemake's plugin clears SLURM_CONF inside jobs.
    programs = {name: f"bin/{name}" for name in CLIENTS.split()}
    programs |= {name: f"sbin/{name}" for name in ("munged", "mungekey")}
    programs |= {name: f"sbin/{name}-wlm" for name in ("slurmctld", "slurmd", "slurmstepd")}
    variables = [
        f"SLURM_CONF={directory}/slurm.conf",
        f"LD_LIBRARY_PATH={plugins}:{plugins.parent}",
    ]
    for name, program in programs.items():
        line = shlex.join(["exec", "env", *variables, str(root / "usr" / program)])
        (directory / "bin" / name).write_text(f'#!/bin/sh\n{line} "$@"\n')
        (directory / "bin" / name).chmod(0o755)
    os.environ["PATH"] = f"{directory}/bin:{os.environ['PATH']}"

    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    # With 127.0.0.1 alone, getaddrinfo finds no address.
    subprocess.run(["ip", "address", "add", "127.0.0.2/8", "dev", "lo"], check=True)
    subprocess.run(["mungekey", "--create", f"--keyfile={directory}/munge.key"], check=True)
    files = [f"--{kind}-file={directory}/munge.{kind}" for kind in ("key", "pid", "log", "seed")]
    subprocess.run(["munged", "--force", f"--socket={directory}/munge.sock", *files], check=True)
    subprocess.run(["slurmctld"], check=True)
    subprocess.run(["slurmd", "-d", directory / "bin" / "slurmstepd"], check=True)
    wait_until(lambda: b"idle" in subprocess.run(["sinfo"], capture_output=True).stdout, "SLURM")
    return subprocess.run(command).returncode


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
