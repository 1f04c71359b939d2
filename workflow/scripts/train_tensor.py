from pathlib import Path

from _data import load
from _job import start
from _training import resumable
from triaxis.models.fold import write_fold
from triaxis.models.tensor.settings import TensorModel
from triaxis.models.tensor.training import measure, predict, train

job = start()
dataset, run = load(job)
split = dataset.split(int(job.wildcards.fold), run.simulations)
settings = TensorModel(**job.params.settings)
with resumable(job) as checkpoint:
    network, history = train(dataset, split, run, settings, checkpoint)
    features, truth = measure(network, dataset, split.test), dataset.table.iloc[split.test]
    predictions = predict(network, features, run.inputs, truth, settings.samples)
    folder = Path(job.output.bundle).parent
    write_fold(folder, dataset, split, run, job.params.settings, network, history, predictions)
