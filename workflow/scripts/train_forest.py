from pathlib import Path

from _data import load
from _job import start
from _training import resumable
from triaxis.models.fold import write_fold
from triaxis.models.forest.settings import Forest
from triaxis.models.forest.training import train_and_predict

job = start()
dataset, run = load(job)
split = dataset.split(int(job.wildcards.fold), run.simulations)
with resumable(job) as checkpoint:
    settings = Forest(**job.params.settings)
    network, history, predictions = train_and_predict(dataset, split, run, settings, checkpoint)
    folder = Path(job.output.bundle).parent
    write_fold(folder, dataset, split, run, job.params.settings, network, history, predictions)
