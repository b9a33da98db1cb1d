"""Loaded into the engines of a test's cluster. It logs their jobs, and stages the accidents that
the file "mishaps.json" asks for: [text in the job's words, what happens, how many times]."""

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
            (folder / f"mishap-{number}-{turn}").touch(exist_ok=False)
        except FileExistsError:
            continue
        return True
    return False


def stage(mishap, run, words, device):
    if mishap == "kill the worker":
        threading.Thread(target=run, args=(words, device), daemon=True).start()
        time.sleep(0.005)
        os.kill(os.getppid(), signal.SIGKILL)
    elif mishap == "crash":
        os.kill(os.getpid(), signal.SIGSEGV)
    time.sleep(120)


def install(folder):
    from libmetric import job

    real_run = job.run

    def log(event, words, **more):
        entry = {"event": event, "words": " ".join(words), "engine": os.getpid(), **more}
        with (folder / "jobs.log").open("a") as file:
            file.write(json.dumps(entry) + "\n")

    def run(words, device=None, **more):
        for number, (text, mishap, times) in enumerate(
            json.loads((folder / "mishaps.json").read_text())
        ):
            if text in " ".join(words) and is_due(folder, number, times):
                log(mishap, words)
                stage(mishap, real_run, words, device)
        result = real_run(words, device, **more)
        if device:
            device.uses = getattr(device, "uses", 0) + 1
            event = "resumed" if result.resumed else "scored"
            log(event, words, uses=device.uses, device=device.info.name)
        return result

    job.run = run


if "libmetric.cluster.engine" in sys.orig_argv:
    install(Path(os.environ["MISHAPS"]))
