from _job import start
from triaxis.evaluation.results import Results
from triaxis.figures.accuracy import draw_accuracy
from triaxis.figures.gallery import Gallery
from triaxis.models.predictions import TARGETS

job = start()
results = Results(job.input.truth, job.input.predictions, [*TARGETS, "orientation"])
draw_accuracy(Gallery(job.output.figures, results.origin()), results, job.params.models)
