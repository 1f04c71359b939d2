from _job import start
from triaxis.evaluation.results import Results
from triaxis.figures.gallery import Gallery
from triaxis.figures.profiles import draw_profiles
from triaxis.models.predictions import MASSES
from triaxis.profiles.columns import GAS, TOTAL

job = start()
results = Results(job.input.truth, job.input.predictions, [*TOTAL, *GAS, *MASSES])
draw_profiles(Gallery(job.output.figures, results.origin()), results)
