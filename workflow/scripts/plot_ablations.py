from _job import start
from triaxis.evaluation.results import Results
from triaxis.figures.ablation import draw_ablations
from triaxis.figures.gallery import Gallery
from triaxis.models.predictions import TARGETS

job = start()
results = Results(job.input.truth, job.input.predictions, [*TARGETS, "orientation"])
gallery = Gallery(job.output.figures, results.origin())
for model in job.params.models:
    draw_ablations(gallery, results, model, job.params.simple)
