from pathlib import Path

from _data import load
from _job import start
from _training import resumable
from triaxis.models.fold import write_fold
from triaxis.models.hnn.settings import Hnn
from triaxis.models.hnn.training import predict, train

job = start()
dataset, run = load(job)
split = dataset.split(int(job.wildcards.fold), run.simulations)
with resumable(job) as checkpoint:
    network, history = train(dataset, split, run, Hnn(**job.params.settings), checkpoint)
    predictions = predict(network, dataset, split.test)
    folder = Path(job.output.bundle).parent
    write_fold(folder, dataset, split, run, job.params.settings, network, history, predictions)
