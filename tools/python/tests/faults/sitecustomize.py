"""Python loads this into the scoring processes of a test's cluster. It logs each shard and merge,
and injects the faults that "faults.json" lists: [text in the task's label, fault, how many times].
"""

import json
import os
import signal
import sys
import threading
import time
from pathlib import Path


def is_due(folder, number, times):
    for turn in range(times):
        try:
            (folder / f"fault-{number}-{turn}").touch(exist_ok=False)
        except FileExistsError:
            continue
        return True
    return False


def inject(fault, run, parameters, device):
    if fault == "kill the worker":
        threading.Thread(target=run, args=(parameters, device), daemon=True).start()
        time.sleep(0.005)
        os.kill(os.getppid(), signal.SIGKILL)
    elif fault == "crash":
        os.kill(os.getpid(), signal.SIGSEGV)
    time.sleep(120)


def label_of(parameters):
    """Such as "shard 1/3 /clips/a.y4m /clips/b.y4m", or "merge"."""
    params = parameters.native
    if params.part_count:
        return "merge"
    encodes = b" ".join(params.encodes[: params.encode_count]).decode()
    return f"shard {params.shard_index}/{params.shard_count} {encodes}"


def install(folder):
    from libmetric import files

    real_run = files.run

    def log(event, label, **more):
        entry = {"event": event, "label": label, "process": os.getpid(), **more}
        with (folder / "jobs.log").open("a") as file:
            file.write(json.dumps(entry) + "\n")

    def run(parameters, device=None, **more):
        label, faults = label_of(parameters), json.loads((folder / "faults.json").read_text())
        for number, (text, fault, times) in enumerate(faults):
            if text in label and is_due(folder, number, times):
                log(fault, label)
                inject(fault, real_run, parameters, device)
        result = real_run(parameters, device, **more)
        if device:
            device.uses = getattr(device, "uses", 0) + 1
            event = "resumed" if result.resumed else "scored"
            log(event, label, uses=device.uses, device=device.info.name)
        return result

    files.run = run


if "libmetric.cluster.scoring_process" in sys.orig_argv:
    install(Path(os.environ["FAULTS"]))
